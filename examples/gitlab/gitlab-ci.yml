# Add these jobs to .gitlab-ci.yml. AWS trusts them through OIDC: no keys are kept.
.catalog:
  image: python:3.12
  id_tokens:
    AWS_ID_TOKEN:
      aud: sts.amazonaws.com
  variables:
    AWS_DEFAULT_REGION: eu-west-1
    AWS_WEB_IDENTITY_TOKEN_FILE: /tmp/aws-id-token
    BUCKET: s3://YOUR-BUCKET
  before_script:
    - printf '%s' "$AWS_ID_TOKEN" > "$AWS_WEB_IDENTITY_TOKEN_FILE"
    - pip install -r requirements.txt awscli "dbt-catalog-site[aws] @ git+https://github.com/YOUR-ORG/catalog"
    # dbt 1 and dbt 2 write catalog.json with different commands.
    - |
      generate() {
        docs=(compile --write-catalog); [[ $(dbt --version) != *"installed: 1."* ]] || docs=(docs generate)
        dbt "${docs[@]}" --target-path generated "$@" && cp generated/{manifest,catalog}.json target/
      }

# Whatever fails in dbt fails the job, and is published and alerted on. Set CATALOG_SLACK_WEBHOOK_URL as a variable.
publish-catalog:
  extends: .catalog
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  resource_group: catalog
  variables:
    AWS_ROLE_ARN: arn:aws:iam::123456789012:role/catalog-publish
  script:
    - status=0; dbt deps || status=$?
    - dbt source freshness || true
    - dbt build || status=$?
    # Keep the artifacts as the baseline for merge requests, or fill in what dbt could not make from the last good run.
    - |
      if generate; then
        for name in manifest catalog; do aws s3 cp "target/$name.json" "$BUCKET/artifacts/" || status=$?; done
      else
        status=1
        aws s3 cp "$BUCKET/artifacts/catalog.json" target/ || true
        if [ ! -f target/run_results.json ]; then
          rm -f target/sources.json # Beside an older manifest, it would pass for a new run.
          aws s3 cp "$BUCKET/artifacts/manifest.json" target/ || true
        fi
      fi
    - catalog build --history "$BUCKET/history" && catalog publish "$BUCKET/catalog" || status=$?
    - catalog notify --history "$BUCKET/history" --expect-run || status=$?
    - exit "$status"

review-impact:
  extends: .catalog
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    AWS_ROLE_ARN: arn:aws:iam::123456789012:role/catalog-preview
    DBT_TARGET: ci
  script:
    - dbt deps
    - aws s3 cp "$BUCKET/artifacts/manifest.json" production/
    - status=0; dbt build --select state:modified+ --defer --state production || status=$?
    - generate --defer --state production || status=$?
    - printf '%s\n' "$CI_MERGE_REQUEST_DESCRIPTION" > description.md
    - catalog diff "$BUCKET/artifacts" . --fail-on breaking --accept-from description.md > impact.md || status=$?
    - cat impact.md
    - catalog check --baseline "$BUCKET/artifacts"
    - exit "$status"
  artifacts:
    when: always
    expose_as: Data impact
    paths: [impact.md]
