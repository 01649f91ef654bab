name: Data catalog
description: Build and publish a data catalog from dbt's artifacts, and show what a pull request would break.
branding: {icon: book-open, color: blue}

inputs:
  artifacts:
    description: A dbt project, a folder of artifacts, s3://… or dbt-cloud://ACCOUNT/JOB. One to a line.
    default: ""
  working-directory:
    description: Where to run, and where mkdocs.yml is looked for.
    default: .
  build:
    description: Build the site.
    default: "true"
  generate:
    description: Have dbt generate the docs first, leaving its results in target/ alone.
    default: "false"
  site:
    description: The folder to build into.
    default: site
  audience:
    description: An audience in mkdocs.yml.
    default: ""
  history:
    description: Where past runs are kept, if not in the store. Only runs that may publish use it.
    default: ""
  publish:
    description: The s3://BUCKET/PREFIX to publish to, in place of `publish.to`. A pull request never writes there.
    default: ""
  publish-branch:
    description: The one branch that publishes. Default, the repository's default branch.
    default: ""
  publish-on:
    description: The events that publish. Add one only if its job never checks out a pull request's code.
    default: push schedule workflow_dispatch
  notify:
    description: Send alerts on runs that may publish, even if the build failed. It needs a store or a history.
    default: "false"
  expect-run:
    description: Alert if dbt left no new results. Default, on a schedule and whenever dbt failed to run.
    default: ""
  cloudfront:
    description: The id of a CloudFront distribution to invalidate.
    default: ""
  take-over:
    description: Replace production, though the projects, the target or the schemas differ. Set it for one run.
    default: "false"
  preview:
    description: Publish each pull request under PREFIX-previews/pr-NUMBER, and remove that when it closes.
    default: "false"
  review:
    description: Run `catalog review` on a pull request, `true`, or `no-build` if an earlier step ran `dbt build`.
    default: "false"
  baseline:
    description: Production's artifacts, if not the store's. Without `review`, only artifacts are compared with them.
    default: ""
  fail-on:
    description: What fails a pull request, of `breaking`, `weakened` and, with `review`, `data` and `checks`.
    default: ""
  comment:
    description: Keep one comment on the pull request up to date. It needs the right to write to pull requests.
    default: "true"
  check:
    description: Run `catalog check`. A minimum below turns this on too.
    default: "false"
  min-described:
    description: The least share of model columns with a description, in percent.
    default: ""
  min-tested:
    description: The least share of models with a test, in percent.
    default: ""
  github-token:
    description: The token that writes the comment.
    default: ${{ github.token }}

outputs:
  breaking:
    description: Whether the comparison found a breaking change, `true` or `false`. Empty if there was none to make.
    value: ${{ steps.catalog.outputs.breaking }}
  weakened:
    description: Whether it found a weakened safeguard, in the same form. Accepted changes count for neither.
    value: ${{ steps.catalog.outputs.weakened }}

# Inputs reach the tool through the environment alone, so none of them can become shell code.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    - id: install
      name: Install the catalog beside dbt
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # This Python stays out of the job's environment, where it would hide dbt's. On many self-hosted runners it
        # cannot start without being told where its libraries are.
        libraries="$(dirname "$(dirname "$PYTHON")")/lib"
        export LD_LIBRARY_PATH="$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$PYTHON" -m venv "$RUNNER_TEMP/catalog-venv"
        "$RUNNER_TEMP/catalog-venv/bin/pip" install --quiet "${GITHUB_ACTION_PATH}[aws]"
        mkdir -p "$RUNNER_TEMP/catalog-bin"
        launcher() {
          cat > "$RUNNER_TEMP/catalog-bin/$1" <<END
        #!/usr/bin/env bash
        export LD_LIBRARY_PATH=$(printf %q "$libraries")\${LD_LIBRARY_PATH:+:\$LD_LIBRARY_PATH}
        exec $(printf %q "$RUNNER_TEMP/catalog-venv/bin/$2") "\$@"
        END
          chmod +x "$RUNNER_TEMP/catalog-bin/$1"
        }
        launcher catalog catalog
        launcher catalog-python python
        echo "$RUNNER_TEMP/catalog-bin" >> "$GITHUB_PATH"

    - id: catalog
      name: Run the catalog
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ACTION_INPUT_ARTIFACTS: ${{ inputs.artifacts }}
        ACTION_INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        ACTION_INPUT_BUILD: ${{ inputs.build }}
        ACTION_INPUT_GENERATE: ${{ inputs.generate }}
        ACTION_INPUT_SITE: ${{ inputs.site }}
        ACTION_INPUT_AUDIENCE: ${{ inputs.audience }}
        ACTION_INPUT_HISTORY: ${{ inputs.history }}
        ACTION_INPUT_PUBLISH: ${{ inputs.publish }}
        ACTION_INPUT_PUBLISH_BRANCH: ${{ inputs.publish-branch }}
        ACTION_INPUT_PUBLISH_ON: ${{ inputs.publish-on }}
        ACTION_INPUT_NOTIFY: ${{ inputs.notify }}
        ACTION_INPUT_EXPECT_RUN: ${{ inputs.expect-run }}
        ACTION_INPUT_CLOUDFRONT: ${{ inputs.cloudfront }}
        ACTION_INPUT_TAKE_OVER: ${{ inputs.take-over }}
        ACTION_INPUT_PREVIEW: ${{ inputs.preview }}
        ACTION_INPUT_REVIEW: ${{ inputs.review }}
        ACTION_INPUT_BASELINE: ${{ inputs.baseline }}
        ACTION_INPUT_FAIL_ON: ${{ inputs.fail-on }}
        ACTION_INPUT_COMMENT: ${{ inputs.comment }}
        ACTION_INPUT_CHECK: ${{ inputs.check }}
        ACTION_INPUT_MIN_DESCRIBED: ${{ inputs.min-described }}
        ACTION_INPUT_MIN_TESTED: ${{ inputs.min-tested }}
        ACTION_INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
      # Without -I, a folder named catalog in the repository would be imported in place of the tool.
      # `exec` lets the signal that cancels a job reach it.
      run: exec catalog-python -I -u -m catalog.commands.action
