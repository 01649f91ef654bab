# Builds production, then updates the catalog. Set `store` and `publish.to` in mkdocs.yml.
name: Publish the catalog
on:
  push: {branches: [main]}
  schedule: [{cron: "0 5 * * *"}]
  workflow_dispatch:
permissions:
  contents: read
  id-token: write # AWS trusts the job through OIDC, so no keys are kept.
concurrency: catalog
jobs:
  publish:
    runs-on: ubuntu-latest
    env:
      DBT_TARGET: prod
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with: {python-version: "3.12"}
      - run: pip install -r requirements.txt && dbt deps
      - run: dbt source freshness
        continue-on-error: true
      - run: dbt build
      # Whatever failed above is published and alerted on too: that is when people need to know.
      - if: ${{ !cancelled() }}
        uses: aws-actions/configure-aws-credentials@v6
        with:
          role-to-assume: arn:aws:iam::123456789012:role/catalog-publish
          aws-region: eu-west-1
      - if: ${{ !cancelled() }}
        uses: YOUR-ORG/catalog@main
        with: {generate: true, notify: true}
        env:
          CATALOG_SLACK_WEBHOOK_URL: ${{ secrets.CATALOG_SLACK_WEBHOOK_URL }}
          CATALOG_USAGE_KEY: ${{ secrets.CATALOG_USAGE_KEY }}
