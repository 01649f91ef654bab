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
    description: Run `dbt docs generate` for the build, leaving target/ alone.
    default: "false"
  site:
    description: The folder to build into.
    default: site
  audience:
    description: An audience in mkdocs.yml.
    default: ""
  history:
    description: The folder or s3:// address that keeps past runs. Only runs that may publish use it.
    default: ""
  publish:
    description: The s3://BUCKET/PREFIX to publish to. A pull request never writes there.
    default: ""
  publish-branch:
    description: The one branch that publishes. Default, the repository's default branch.
    default: ""
  publish-on:
    description: The events that publish. Add one only if its job never checks out a pull request's code.
    default: push schedule workflow_dispatch
  notify:
    description: Run `catalog notify` on runs that may publish, even if the build failed. It needs a history.
    default: "false"
  expect-run:
    description: Alert if dbt left no new results. Default, on a schedule and whenever the build failed.
    default: ""
  cloudfront:
    description: The id of a CloudFront distribution to invalidate.
    default: ""
  take-over:
    description: Replace another catalog at that address. It is needed once after adding or renaming a project.
    default: "false"
  preview:
    description: Publish each pull request under PREFIX-previews/pr-NUMBER, and remove that when it closes.
    default: "false"
  baseline:
    description: Production's artifacts. A pull request is compared with them, and checked only for what got worse.
    default: ""
  fail-on:
    description: What fails a pull request, `breaking`, `weakened` or both. Its description can accept a change.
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
    value: ${{ steps.diff.outputs.breaking }}
  weakened:
    description: Whether it found a weakened safeguard, in the same form. Accepted changes count for neither.
    value: ${{ steps.diff.outputs.weakened }}

# Inputs reach the scripts through the environment alone, so none of them can become shell code.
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
        cat > "$RUNNER_TEMP/catalog-bin/catalog" <<END
        #!/usr/bin/env bash
        export LD_LIBRARY_PATH=$(printf %q "$libraries")\${LD_LIBRARY_PATH:+:\$LD_LIBRARY_PATH}
        exec $(printf %q "$RUNNER_TEMP/catalog-venv/bin/catalog") "\$@"
        END
        chmod +x "$RUNNER_TEMP/catalog-bin/catalog"
        echo "$RUNNER_TEMP/catalog-bin" >> "$GITHUB_PATH"

    - id: plan
      name: Decide what this event may do
      shell: bash
      env:
        ARTIFACTS: ${{ inputs.artifacts }}
        BRANCH: ${{ inputs.publish-branch || github.event.repository.default_branch }}
        PUBLISH_ON: ${{ inputs.publish-on }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        STATE: ${{ github.event.pull_request.state }}
        UPSTREAM_BRANCH: ${{ github.event.workflow_run.head_branch }}
        UPSTREAM_EVENT: ${{ github.event.workflow_run.event }}
      run: |
        # Many events carry the default branch's ref even for a pull request, so the ref alone proves nothing.
        event=$GITHUB_EVENT_NAME ref=$GITHUB_REF
        if [ "$event" = workflow_run ]; then event=$UPSTREAM_EVENT ref="refs/heads/$UPSTREAM_BRANCH"; fi
        if [ "$STATE" = closed ]; then mode=closed
        elif [ -n "$PULL_REQUEST" ]; then mode=review
        elif [ "$ref" != "refs/heads/$BRANCH" ]; then
          mode=other; echo "This is not the branch that publishes, so nothing is published or recorded."
        elif [[ -n $event && " ${PUBLISH_ON//[^a-z_]/ } " == *" $event "* ]]; then mode=live
        else mode=other; echo "::warning::Nothing is published or recorded on '$event', which is not in publish-on."
        fi
        echo "mode=$mode" >> "$GITHUB_OUTPUT"
        sed -e 's/^[[:space:]]*//' -e 's/[[:space:]]*$//' -e '/^$/d' <<< "$ARTIFACTS" > "$RUNNER_TEMP/catalog-inputs"

    - id: diff
      name: Compare with the baseline
      if: steps.plan.outputs.mode == 'review' && inputs.baseline != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASELINE: ${{ inputs.baseline }}
        DESCRIPTION: ${{ github.event.pull_request.body }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: |
        printf '%s\n' "$DESCRIPTION" > "$RUNNER_TEMP/catalog-description"
        arguments=(--accept-from "$RUNNER_TEMP/catalog-description")
        read -ra gates <<< "${FAIL_ON//[[:space:],]/ }"
        for gate in ${gates[@]+"${gates[@]}"}; do arguments+=(--fail-on "$gate"); done
        while IFS= read -r input; do arguments+=(--reader "$input"); done < <(tail -n +2 "$RUNNER_TEMP/catalog-inputs")
        new=$(head -n 1 "$RUNNER_TEMP/catalog-inputs")
        status=0
        catalog diff "${arguments[@]}" "$BASELINE" "${new:-.}" > "$RUNNER_TEMP/catalog-diff.md" || status=$?
        [ "$status" -le 1 ] && [ -s "$RUNNER_TEMP/catalog-diff.md" ] || exit 2
        cat "$RUNNER_TEMP/catalog-diff.md" >> "$GITHUB_STEP_SUMMARY"
        # The third line sums the comparison up, and holds no name.
        summary=$(sed -n 3p "$RUNNER_TEMP/catalog-diff.md")
        breaking=false weakened=false fails=false
        [[ $summary != *' breaking**'* && $summary != *' judged**'* ]] || breaking=true
        [[ $summary != *' weakened**'* ]] || weakened=true
        [ "$status" = 0 ] || fails=true
        printf 'breaking=%s\nweakened=%s\nfails=%s\n' "$breaking" "$weakened" "$fails" >> "$GITHUB_OUTPUT"

    - id: comment
      name: Comment on the pull request
      if: steps.diff.outputs.breaking != '' && inputs.comment == 'true'
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.github-token }}
        PROJECT: ${{ inputs.working-directory }} ${{ inputs.baseline }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
      run: |
        marker="<!-- catalog-diff $(cksum <<< "$PROJECT" | cut -d ' ' -f 1) -->"
        { echo "$marker"; cat "$RUNNER_TEMP/catalog-diff.md"; } > "$RUNNER_TEMP/catalog-comment.md"
        issues="repos/$GITHUB_REPOSITORY/issues"
        post() {
          ids=$(gh api --paginate "$issues/$PULL_REQUEST/comments" \
            --jq ".[] | select(.body | startswith(\"$marker\")) | .id") || return
          if [ -n "$ids" ]; then
            gh api --silent -X PATCH "$issues/comments/${ids%%$'\n'*}" -F "body=@$RUNNER_TEMP/catalog-comment.md"
          else
            gh api --silent "$issues/$PULL_REQUEST/comments" -F "body=@$RUNNER_TEMP/catalog-comment.md"
          fi
        }
        post || echo "::warning::Could not comment, as on a fork or without 'pull-requests: write'. See the job summary."

    - id: build
      name: Build the site
      if: steps.plan.outputs.mode != 'closed' && inputs.build == 'true'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        AUDIENCE: ${{ inputs.audience }}
        GENERATE: ${{ inputs.generate }}
        HISTORY: ${{ inputs.history }}
        MODE: ${{ steps.plan.outputs.mode }}
        SITE: ${{ inputs.site }}
      run: |
        arguments=(--out "$SITE")
        while IFS= read -r input; do arguments+=("$input"); done < "$RUNNER_TEMP/catalog-inputs"
        [ -z "$AUDIENCE" ] || arguments+=(--audience "$AUDIENCE")
        # A branch's results must not enter production's history, even if mkdocs.yml names it.
        if [ "$MODE" != live ]; then arguments+=(--history "")
        elif [ -n "$HISTORY" ]; then arguments+=(--history "$HISTORY")
        fi
        if [ "$GENERATE" = true ]; then
          catalog build --generate "${arguments[@]}" && exit 0
          [ "$MODE" = live ] || exit 2
          # What stops dbt from generating has often failed its run too, and the old site would go on showing green.
          echo "::error::The build with 'generate' failed. Building from the artifacts that dbt left."
          echo "generate=failed" >> "$GITHUB_OUTPUT"
        fi
        catalog build "${arguments[@]}"

    - id: publish
      name: Publish
      if: inputs.publish != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        CLOUDFRONT: ${{ inputs.cloudfront }}
        MODE: ${{ steps.plan.outputs.mode }}
        PREVIEW: ${{ inputs.preview }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        SITE: ${{ inputs.site }}
        TAKE_OVER: ${{ inputs.take-over }}
        TARGET: ${{ inputs.publish }}
      run: |
        arguments=("$TARGET" --site "$SITE")
        [ -z "$CLOUDFRONT" ] || arguments+=(--cloudfront "$CLOUDFRONT")
        [ "$TAKE_OVER" != true ] || arguments+=(--take-over)
        case "$MODE $PREVIEW" in
          "live "*) ;;
          "review true") arguments+=(--preview "pr-$PULL_REQUEST") ;;
          "closed true") arguments+=(--preview "pr-$PULL_REQUEST" --remove) ;;
          *) exit 0 ;;
        esac
        catalog publish "${arguments[@]}" | tee -a "$GITHUB_STEP_SUMMARY"

    - id: notify
      name: Send alerts
      if: steps.plan.outputs.mode == 'live' && inputs.notify == 'true' && (success() || failure())
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BUILT: ${{ steps.build.outcome }} ${{ steps.build.outputs.generate }}
        EXPECT_RUN: ${{ inputs.expect-run }}
        HISTORY: ${{ inputs.history }}
      run: |
        command=(catalog notify)
        while IFS= read -r input; do command+=("$input"); done < "$RUNNER_TEMP/catalog-inputs"
        [ -z "$HISTORY" ] || command+=(--history "$HISTORY")
        if [[ $GITHUB_EVENT_NAME == schedule || $BUILT == *fail* ]]; then EXPECT_RUN=${EXPECT_RUN:-true}; fi
        [ "$EXPECT_RUN" != true ] || command+=(--expect-run)
        "${command[@]}"

    - id: check
      name: Check
      if: >-
        steps.plan.outputs.mode != 'closed'
        && (inputs.check == 'true' || inputs.min-described != '' || inputs.min-tested != '')
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASELINE: ${{ inputs.baseline }}
        MIN_DESCRIBED: ${{ inputs.min-described }}
        MIN_TESTED: ${{ inputs.min-tested }}
      run: |
        arguments=(--format github)
        while IFS= read -r input; do arguments+=("$input"); done < "$RUNNER_TEMP/catalog-inputs"
        [ -z "$BASELINE" ] || arguments+=(--baseline "$BASELINE")
        [ -z "$MIN_DESCRIBED" ] || arguments+=(--min-described "$MIN_DESCRIBED")
        [ -z "$MIN_TESTED" ] || arguments+=(--min-tested "$MIN_TESTED")
        catalog check "${arguments[@]}"

    - id: verdict
      name: Fail on what fail-on names
      if: steps.diff.outputs.fails == 'true'
      shell: bash
      run: |
        echo "::error::A change is breaking, cannot be judged or weakens a safeguard. See the job summary."
        exit 1

    - id: generated
      name: Fail if dbt could not generate
      if: steps.build.outputs.generate == 'failed'
      shell: bash
      run: |
        echo "::error::dbt could not generate its docs, so the site may lack columns and lineage. See the build's log."
        exit 1
