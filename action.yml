name: modernize verify
description: Runs legacy code beside its port, and fails on the smallest input on which they differ.
branding:
  icon: check-circle
  color: blue

inputs:
  bundle:
    description: The folder that holds modernize.toml. With `base`, any folder of the repository.
    default: "."
  base:
    description: A commit, branch or tag to compare the checkout with. The checkout must have fetched it.
  baseline:
    description: An earlier report.json. Its findings do not fail the job.
  modern:
    description: Another candidate in place of the modern root.
  operations:
    description: Only these operations or workflows, one on each line.
  sandbox:
    description: auto, docker or local.
  seed:
    description: Another seed tries other cases.
  cases:
    description: Cases for each operation.
  time:
    description: Search for this many seconds.
  cache:
    description: Whether to keep images, builds and legacy traces between runs.
    default: "true"
  artifact:
    description: The name under which the reports are uploaded. With an empty name they are not.
    default: modernize-reports
  upload-sarif:
    description: "Whether to send the findings to code scanning. That needs `security-events: write` and `actions: read`."
    default: "false"

outputs:
  verdict:
    description: pass, fail or inconclusive. It is empty if the bundle or an input is wrong.
    value: ${{ steps.verify.outputs.verdict }}
  reports:
    description: The folder that holds the reports.
    value: ${{ steps.verify.outputs.reports }}

# An input reaches a script only through the environment, so that no shell reads it as code.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    - id: name
      shell: bash
      env:
        SUBJECT: ${{ inputs.bundle }} ${{ inputs.modern }} ${{ inputs.operations }} ${{ inputs.sandbox }}
      run: echo "key=modernize-$RUNNER_ARCH-$(printf %s "$SUBJECT" | sha256sum | head -c 16)" >>"$GITHUB_OUTPUT"

    - id: builds
      if: inputs.cache == 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/modernize/cache
        key: ${{ steps.name.outputs.key }}-builds-${{ github.sha }}
        restore-keys: ${{ steps.name.outputs.key }}-builds-

    # Images are large and seldom change, so they have a cache of their own, which is named by their tags.
    - id: images
      if: inputs.cache == 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/modernize/images.tar
        key: ${{ steps.name.outputs.key }}-images
        restore-keys: ${{ steps.name.outputs.key }}-images-

    - id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        PIP_CACHE_DIR: ${{ runner.temp }}/modernize/cache/pip
      run: |
        cd "$RUNNER_TEMP"
        "$PYTHON" -m venv modernize/venv
        modernize/venv/bin/pip install --quiet --disable-pip-version-check \
          --constraint "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"
        if [[ -f modernize/images.tar ]]; then
          docker load --quiet --input modernize/images.tar || echo "The cached images will be built again."
        fi

    # Ubuntu 24.04 forbids the user namespaces that bubblewrap needs. Only a machine that is thrown away is changed.
    - id: namespaces
      if: inputs.sandbox != 'docker'
      shell: bash
      env:
        SANDBOX: ${{ inputs.sandbox }}
      run: |
        setting=kernel.apparmor_restrict_unprivileged_userns
        if [[ $(sysctl --values "$setting" 2>/dev/null) != 1 || ${RUNNER_ENVIRONMENT:-} != github-hosted ]]; then exit 0; fi
        if [[ $SANDBOX == local ]] || ! docker info >/dev/null 2>&1; then
          sudo --non-interactive sysctl --write "$setting=0" || echo "$setting could not be set."
        fi

    - id: verify
      shell: bash
      env:
        MODERNIZE_CACHE: ${{ runner.temp }}/modernize/cache
        BUNDLE: ${{ inputs.bundle }}
        BASE: ${{ inputs.base }}
        BASELINE: ${{ inputs.baseline }}
        MODERN: ${{ inputs.modern }}
        OPERATIONS: ${{ inputs.operations }}
        SANDBOX: ${{ inputs.sandbox }}
        SEED: ${{ inputs.seed }}
        CASES: ${{ inputs.cases }}
        TIME: ${{ inputs.time }}
      run: |
        reports=$(mktemp --directory "$RUNNER_TEMP/modernize-reports.XXXXXX")
        options=("--out=$reports")
        for name in BASE BASELINE MODERN SANDBOX SEED CASES TIME; do
          if [[ -n ${!name} ]]; then options+=("--${name,,}=${!name}"); fi
        done
        while read -r operation; do
          if [[ -n $operation ]]; then options+=("--operation=$operation"); fi
        done <<<"${OPERATIONS//$'\r'/}"

        # The log will hold what the code under test printed, which must not pass for a workflow command.
        token=$(head -c 32 /dev/urandom | sha256sum | head -c 32)
        echo "::stop-commands::$token"
        code=0
        "$RUNNER_TEMP/modernize/venv/bin/modernize" verify "${options[@]}" -- "$BUNDLE" 2>&1 || code=$?
        echo "::$token::"

        echo "code=$code" >>"$GITHUB_OUTPUT"
        verdicts=([0]=pass [1]=fail [3]=inconclusive)
        echo "verdict=${verdicts[code]:-}" >>"$GITHUB_OUTPUT"
        if [[ -f $reports/summary.md ]]; then
          cat "$reports/summary.md" >>"$GITHUB_STEP_SUMMARY"
          echo "reports=$reports" >>"$GITHUB_OUTPUT"
        fi

    - id: pack
      if: inputs.cache == 'true' && inputs.sandbox != 'local'
      shell: bash
      env:
        KEY: ${{ steps.name.outputs.key }}-images
        RESTORED: ${{ steps.images.outputs.cache-matched-key }}
      run: |
        mapfile -t tags < <(docker image ls --filter label=modernize --format '{{.Repository}}:{{.Tag}}' |
          grep --invert-match --regexp '^modernize-code:' --regexp '<none>' | sort)
        key=$KEY-$(echo "${tags[*]}" | sha256sum | head -c 16)
        if ((${#tags[@]})) && [[ $key != "$RESTORED" ]] &&
          docker save --output "$RUNNER_TEMP/modernize/images.tar" "${tags[@]}"; then
          echo "key=$key" >>"$GITHUB_OUTPUT"
        fi

    - if: steps.pack.outputs.key
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/modernize/images.tar
        key: ${{ steps.pack.outputs.key }}

    - if: inputs.cache == 'true' && steps.builds.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/modernize/cache
        key: ${{ steps.builds.outputs.cache-primary-key }}

    - if: inputs.artifact && steps.verify.outputs.reports
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.verify.outputs.reports }}

    # A run that could not tell has no results, and uploading it would close every open alert. So would each job of a
    # matrix close the others', unless it has a category of its own. upload-sarif keeps the one that is in the file.
    - id: category
      if: inputs.upload-sarif == 'true' && steps.verify.outputs.reports && steps.verify.outputs.verdict != 'inconclusive'
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        SARIF: ${{ steps.verify.outputs.reports }}/report.sarif
        MATRIX: ${{ toJSON(matrix) }}
      run: |
        "$PYTHON" -I - <<'END'
        import hashlib, json, os, pathlib
        file = pathlib.Path(os.environ["SARIF"])
        if matrix := json.loads(os.environ["MATRIX"] or "null"):
            log = json.loads(file.read_bytes())
            job = hashlib.sha256(json.dumps(matrix, sort_keys=True).encode()).hexdigest()[:12]
            log["runs"][0]["automationDetails"]["id"] += f"matrix={job}/"
            file.write_text(json.dumps(log))
        END

    - if: steps.category.outcome == 'success'
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.verify.outputs.reports }}/report.sarif

    - id: gate
      shell: bash
      env:
        CODE: ${{ steps.verify.outputs.code }}
      run: exit "$CODE"
