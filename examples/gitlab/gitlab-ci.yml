# Add these jobs to .gitlab-ci.yml, and set `store` and `publish.to` in mkdocs.yml.
# For alerts, add CATALOG_SLACK_WEBHOOK_URL as a masked variable, and for usage, CATALOG_USAGE_KEY.
# AWS trusts the jobs through OIDC: no keys are kept.
.catalog:
  image: python:3.12
  id_tokens:
    AWS_ID_TOKEN:
      aud: sts.amazonaws.com
  variables:
    AWS_DEFAULT_REGION: eu-west-1
    AWS_WEB_IDENTITY_TOKEN_FILE: /tmp/aws-id-token
  before_script:
    - printf '%s' "$AWS_ID_TOKEN" > "$AWS_WEB_IDENTITY_TOKEN_FILE"
    - pip install -r requirements.txt "dbt-catalog-site[aws] @ git+https://github.com/YOUR-ORG/catalog"

publish-catalog:
  extends: .catalog
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  resource_group: catalog
  variables:
    AWS_ROLE_ARN: arn:aws:iam::123456789012:role/catalog-publish
    DBT_TARGET: prod
  script:
    # `catalog update` publishes and alerts on whatever failed in dbt, and then fails the job.
    - dbt deps || true
    - dbt source freshness || true
    - dbt build || true
    - catalog update
