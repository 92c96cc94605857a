name: Fidelity
description: Check a pull request's ticked tasks against its code and tests, under the base branch's rules.
inputs:
  path:
    description: The project's folder.
    default: .
  spec:
    description: The briefs, one on each line. By default, those that the base branch's fidelity.toml names.
    default: ""
  run:
    description: Run the project's tests and the brief's checks. Install its dependencies first.
    default: "true"
  knock-out:
    description: Also blank each task's code, to see that its tests notice.
    default: "false"
  reports:
    description: Test and coverage reports that earlier steps wrote, one on each line.
    default: ""
  approved-by:
    description: The person who accepts a gap over the policy's limit. Take it from a review or a protected environment.
    default: ""
  readiness:
    description: Also hold each app to the readiness conditions of `fidelity ship`.
    default: "false"
  upload-sarif:
    description: Send the findings to code scanning, which needs the permission security-events.
    default: "true"
outputs:
  passed:
    description: Whether the gate is open.
    value: ${{ steps.check.outputs.passed }}
  sarif:
    description: The SARIF file.
    value: ${{ steps.check.outputs.sarif }}
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        # The project's own Python stays first on PATH.
        update-environment: false
    - name: Install Fidelity
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # This Python finds its library by itself only in the tool cache of GitHub's own runners.
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$PYTHON" -I -m venv "$RUNNER_TEMP/fidelity"
        "$RUNNER_TEMP/fidelity/bin/python" -I -m pip install --quiet "${GITHUB_ACTION_PATH}[all]"
    - id: check
      name: Check
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
        PROJECT: ${{ inputs.path }}
        SPECS: ${{ inputs.spec }}
        RUN: ${{ inputs.run }}
        KNOCK_OUT: ${{ inputs.knock-out }}
        REPORTS: ${{ inputs.reports }}
        APPROVED_BY: ${{ inputs.approved-by }}
        READINESS: ${{ inputs.readiness }}
      run: |
        # Once Python has started, the path is put back: the project's must not load this library.
        fidelity() {
          LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" "$RUNNER_TEMP/fidelity/bin/python" -I -c '
        import os, sys
        if before := os.environ.pop("LD_LIBRARY_PATH").partition(":")[2]:
            os.environ["LD_LIBRARY_PATH"] = before
        sys.argv[0] = "fidelity"
        from fidelity.cli import main
        main()' "$@"
        }
        out=$(mktemp -d "$RUNNER_TEMP/fidelity-XXXXXX")
        export FIDELITY_HOME="${FIDELITY_HOME:-$out/home}"
        options=(--format=markdown "--output=$out/summary.md" "--sarif=$out/fidelity.sarif")
        while read -r file; do [ -z "$file" ] || options+=("--spec=$file"); done <<< "$SPECS"
        while read -r file; do [ -z "$file" ] || options+=("--report=$file"); done <<< "$REPORTS"
        [ "$RUN" = false ] || options+=(--run)
        [ "$KNOCK_OUT" != true ] || options+=(--knock-out)
        if [ -n "$BASE" ]; then
          git -C "$PROJECT" cat-file -e "$BASE" || git -C "$PROJECT" fetch --quiet --depth=1 origin "$BASE"
          options+=("--rules-from=$BASE" "--since=$BASE")
        fi
        # Status 1 is a finding, which the gate judges.
        fidelity check "${options[@]}" -- "$PROJECT" || [ $? -eq 1 ]
        passed=true
        scope=--claims-only
        [ "$READINESS" != true ] || scope=
        fidelity gate ${scope:+"$scope"} ${APPROVED_BY:+--approve "--by=$APPROVED_BY"} -- "$PROJECT" > "$out/gate" || passed=false
        # Indented, a plan's words are a block of code; marked, they are no command to the runner.
        { sed 's/^/    /' "$out/gate"; echo; cat "$out/summary.md"; } >> "$GITHUB_STEP_SUMMARY"
        sed 's/^/| /; s/##\[/# #[/g' "$out/gate"
        printf 'passed=%s\nsarif=%s\n' "$passed" "$out/fidelity.sarif" >> "$GITHUB_OUTPUT"
    - if: inputs.upload-sarif == 'true'
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.check.outputs.sarif }}
        category: fidelity
    - name: Gate
      if: steps.check.outputs.passed != 'true'
      shell: bash
      run: |
        echo "::error::The Fidelity gate is closed. The job's summary says why."
        exit 1
