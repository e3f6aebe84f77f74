# Gates each pull request on its browser agent, and posts the verdict. Every night
# it adds trials of the default branch to the base that pull requests are held to.
# Copy this file to .github/workflows/, and fill in the values under env.
name: forge gate

on:
  pull_request:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: forge-gate-${{ github.event.pull_request.number || 'base' }}
  cancel-in-progress: true

# These are written here since a fork's pull request gets no repository variables.
env:
  FORGE_ARCHIVE: "" # forge's Linux archive: an https address, or a path in this repository
  FORGE_REPOSITORY: OWNER/NAME # or, without an archive, your clone of forge
  FORGE_REF: main # better a commit, so that forge changes only when you choose
  AGENT: agent # the folder with all of your agent's code
  POLICY: agent/policy.yaml
  TASKS: tasks
  MUTATIONS: core # or none, all, or a list
  REPEATS: 30 # each night, of each task and each mutant; aim at 250 trials or more in all

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha || github.sha }}
          path: base
          persist-credentials: false
      - uses: actions/checkout@v4
        if: ${{ github.event_name == 'pull_request' }}
        with:
          path: candidate
          persist-credentials: false
      - uses: actions/checkout@v4
        if: ${{ env.FORGE_ARCHIVE == '' }}
        with:
          repository: ${{ env.FORGE_REPOSITORY }}
          ref: ${{ env.FORGE_REF }}
          token: ${{ secrets.FORGE_READ_TOKEN || github.token }} # needed if the clone is private
          path: forge
          persist-credentials: false
      - uses: actions/setup-go@v5
        if: ${{ env.FORGE_ARCHIVE == '' }}
        with:
          go-version-file: forge/go.mod
          cache-dependency-path: forge/go.sum

      - name: Install forge, and check the runner's browser
        run: |
          bin="$RUNNER_TEMP/forge"
          mkdir "$bin"
          case "$FORGE_ARCHIVE" in
            "") go build -C forge -o "$bin" ./cmd/forge ;;
            https://*) curl -fsSL "$FORGE_ARCHIVE" | tar -xz --strip-components 1 -C "$bin" ;;
            *) tar -xzf "base/$FORGE_ARCHIVE" --strip-components 1 -C "$bin" ;;
          esac
          echo "$bin" >> "$GITHUB_PATH"
          "$bin/forge" doctor
        shell: bash

      # Install your agent's dependencies and start your app here.

      # A base holds for one forge, one agent and one set of tasks and mutations.
      - name: Name the base
        id: base
        run: |
          name=$({ sha256sum < "$RUNNER_TEMP/forge/forge" && echo "$MUTATIONS" && git -C base rev-parse "HEAD:$AGENT" "HEAD:$TASKS"; } | sha256sum)
          echo "name=forge-base-${name:0:16}" >> "$GITHUB_OUTPUT"
        shell: bash
      - uses: actions/cache/restore@v4
        id: stored
        with:
          path: base-run
          key: ${{ steps.base.outputs.name }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: ${{ steps.base.outputs.name }}-

      # A pull request plays the base only if no night has yet. Models and apps drift,
      # so the base starts afresh every Sunday.
      - name: Play the base
        id: play
        if: ${{ github.event_name != 'pull_request' || steps.stored.outputs.cache-matched-key == '' }}
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }} # if the agent needs a model
        run: |
          if [ "$(date -u +%u)" = 7 ]; then rm -rf base-run; fi
          if [ -d base-run ]; then into=--add-to; else into=--out; fi
          forge evaluate "base/$TASKS" --agent "base/$POLICY" --mutations "$MUTATIONS" --trials "$REPEATS" \
            --retry-errors 1 "$into" base-run
      - uses: actions/cache/save@v4
        if: ${{ steps.play.outcome == 'success' }}
        with:
          path: base-run
          key: ${{ steps.stored.outputs.cache-primary-key }}

      # The tasks come from the base branch, so that a pull request cannot pass by
      # making them easier. Any verdict but ACCEPT or UNCHANGED fails the step.
      - name: Play the candidate against the base
        if: ${{ github.event_name == 'pull_request' }}
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: |
          forge evaluate "base/$TASKS" --agent "candidate/$POLICY" --against base-run --out candidate-run

      - name: Collect the results
        if: ${{ !cancelled() && hashFiles('candidate-run/verdict.md') != '' }}
        run: |
          cat candidate-run/verdict.md >> "$GITHUB_STEP_SUMMARY"
          mkdir shared
          cp candidate-run/{verdict.md,report.html,junit.xml} shared/
          forge export base-run candidate-run --meta "commit=$GITHUB_SHA" --out shared/forge-bundle.zip
        shell: bash
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && hashFiles('shared/verdict.md') != '' }}
        with:
          name: forge-gate
          path: shared

  # Only this job may write to the pull request, and it runs none of its code. A
  # fork's token cannot write, so there the verdict is in the job summary alone.
  comment:
    needs: gate
    if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: ubuntu-latest
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v4
        continue-on-error: true
        with:
          name: forge-gate
      # All workflows comment as one user, so this one finds its own by the heading.
      - name: Post the verdict
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          if [ ! -f verdict.md ]; then
            printf '## forge gate: no verdict\n\nThe comparison did not finish; see the log of the gate job.\n' > verdict.md
          fi
          issues="repos/$GITHUB_REPOSITORY/issues"
          own=$(gh api --paginate "$issues/$NUMBER/comments" \
            --jq '.[] | select(.user.login == "github-actions[bot]" and (.body | startswith("## forge gate:"))) | .id' | tail -n 1)
          if [ -n "$own" ]; then
            gh api --silent --method PATCH "$issues/comments/$own" --field body=@verdict.md
          else
            gh api --silent "$issues/$NUMBER/comments" --field body=@verdict.md
          fi
        shell: bash
