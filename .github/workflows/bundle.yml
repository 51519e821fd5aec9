name: Bundle

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  bundle:
    strategy:
      fail-fast: false
      matrix:
        # A Linux bundle runs on no glibc older than its builder's, so the oldest Ubuntu builds it.
        system: [ubuntu-22.04, windows-2022, macos-14]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"

      - name: Install what the build and its test need
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends binutils fonts-nanum fonts-dejavu-core libegl1 libgl1 \
            libdbus-1-3 libfontconfig1 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 \
            libglib2.0-0 libcups2 openbox strace xdotool xvfb
      - name: Find Inno Setup
        if: runner.os == 'Windows'
        run: echo 'C:\Program Files (x86)\Inno Setup 6' >> "$GITHUB_PATH"

      - name: Build
        run: python installer/bootstrap.py bundle
      - name: Run the frozen programs
        env:
          CASELIGHT_TEST_BUNDLE: dist
        run: python installer/bootstrap.py test tests/test_bundle.py

      - name: Install, run and uninstall
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          $setup = (Get-Item dist/*-setup.exe).FullName
          $folder = "$env:LOCALAPPDATA\Programs\Caselight"
          $entry = "$env:APPDATA\Microsoft\Windows\Start Menu\Programs\Caselight.lnk"
          $quiet = '/VERYSILENT', '/SUPPRESSMSGBOXES'
          if ((Start-Process $setup $quiet -Wait -PassThru).ExitCode) { throw 'The installer failed.' }
          if (-not (Test-Path $entry)) { throw 'There is no menu entry.' }
          & "$folder\caselight-cli.exe" doctor
          if ($LASTEXITCODE) { throw 'The installed program failed.' }
          Start-Process "$folder\unins000.exe" $quiet -Wait
          if ((Test-Path "$folder\caselight.exe") -or (Test-Path $entry)) { throw 'It was not removed.' }

      - uses: actions/upload-artifact@v4
        with:
          name: caselight-${{ matrix.system }}
          path: dist/
          compression-level: 0
          if-no-files-found: error
