# Builds production, then publishes the catalog to a private bucket. AWS trusts the job through OIDC: no keys are kept.
name: Publish the catalog

on:
  push:
    branches: [main]
  schedule:
    - cron: "0 5 * * *"

permissions:
  contents: read
  id-token: write

concurrency: catalog

jobs:
  publish:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install -r requirements.txt && dbt deps
      - run: dbt source freshness
        continue-on-error: true
      - run: dbt build

      # Whatever failed above fails the job, and is published and alerted on: that is when people need to know.
      - id: docs
        if: ${{ !cancelled() }}
        run: |
          # dbt 1 and dbt 2 write catalog.json with different commands.
          docs=(compile --write-catalog); [[ $(dbt --version) != *"installed: 1."* ]] || docs=(docs generate)
          dbt "${docs[@]}" --target-path generated
          cp generated/{manifest,catalog}.json target/
      - id: aws
        if: ${{ !cancelled() }}
        uses: aws-actions/configure-aws-credentials@v6
        with:
          role-to-assume: arn:aws:iam::123456789012:role/catalog-publish
          aws-region: eu-west-1
      - name: Keep the artifacts as the baseline for pull requests
        if: ${{ !cancelled() && steps.aws.outcome == 'success' && steps.docs.outcome == 'success' }}
        run: for name in manifest catalog; do aws s3 cp "target/$name.json" s3://YOUR-BUCKET/artifacts/; done
      - name: Fill in what dbt could not make from the last good run
        if: ${{ !cancelled() && steps.aws.outcome == 'success' && steps.docs.outcome != 'success' }}
        run: |
          aws s3 cp s3://YOUR-BUCKET/artifacts/catalog.json target/
          if [ ! -f target/run_results.json ]; then
            rm -f target/sources.json # Beside an older manifest, it would pass for a new run.
            aws s3 cp s3://YOUR-BUCKET/artifacts/manifest.json target/
          fi
      - if: ${{ !cancelled() && steps.aws.outcome == 'success' }}
        uses: YOUR-ORG/catalog@main
        env:
          CATALOG_SLACK_WEBHOOK_URL: ${{ secrets.CATALOG_SLACK_WEBHOOK_URL }}
        with:
          publish: s3://YOUR-BUCKET/catalog
          history: s3://YOUR-BUCKET/history
          notify: true
          expect-run: true
