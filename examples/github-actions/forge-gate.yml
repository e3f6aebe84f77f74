# Gates a pull request on its browser agent, and posts the verdict.
# Copy this file to .github/workflows/, and set the repository variables
# FORGE_REPOSITORY (OWNER/NAME of your clone of forge) and FORGE_REF (a commit).
name: forge gate

on: pull_request

permissions:
  contents: read

concurrency:
  group: forge-gate-${{ github.event.pull_request.number }}
  cancel-in-progress: true

env:
  POLICY: agent/policy.yaml
  TASKS: tasks

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          path: candidate
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.FORGE_REPOSITORY }}
          ref: ${{ vars.FORGE_REF }}
          token: ${{ secrets.FORGE_READ_TOKEN || github.token }} # needed if the clone is private
          path: forge
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: forge/go.mod
          cache-dependency-path: forge/go.sum

      - name: Install forge and a browser
        run: |
          go install -C forge ./cmd/forge
          forge doctor --install-browser

      # Install your agent's dependencies and start your app here.

      # The tasks come from the base branch, so that a pull request cannot pass by
      # making them easier. Any verdict but ACCEPT or UNCHANGED fails the step.
      - name: Run both policies and gate them
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }} # if the policy needs a model
        run: |
          forge ab --base "base/$POLICY" --candidate "candidate/$POLICY" "base/$TASKS" \
            --trials 20 --max-time 40m --out comparison

      - name: Bundle the results
        if: ${{ !cancelled() && hashFiles('comparison/verdict.md') != '' }}
        run: |
          cat comparison/verdict.md >> "$GITHUB_STEP_SUMMARY"
          mkdir shared
          cp comparison/verdict.md comparison/report.html comparison/candidate/junit.xml shared/
          forge export comparison --meta "commit=$GITHUB_SHA" --out shared/forge-bundle.zip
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
      - name: Post the verdict
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          if [ ! -f verdict.md ]; then
            printf '## forge gate: no verdict\n\nThe comparison did not finish; see the log of the gate job.\n' > verdict.md
          fi
          gh pr comment "$NUMBER" --body-file verdict.md --edit-last --create-if-none
