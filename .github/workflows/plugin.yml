name: Plugin in the real YMM4

on:
  push:
    branches: [main]
    paths: &sources
      - .github/workflows/plugin.yml
      - .github/scripts/**
      - plugin-csharp/src/**
      - plugin-csharp/Directory.Build.props
      - ymm4d/editors/**
  pull_request:
    paths: *sources
  workflow_dispatch:

permissions:
  contents: read

jobs:
  real-ymm4:
    runs-on: windows-2025
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          - version: 4.56.1.0
            sha256: 49c0ed689f545737b7ce939971bfc625962e00791c57883dc8e6f058aa336c5a
            references: real
          # Releases are built without YMM4's DLLs, so that build has to be seen loading too.
          - version: 4.55.1.1
            sha256: 125860147cc33b831fc1a6d6ea996958001c2ead3b0d37f7d900251d5617db9b
            references: stub
    defaults:
      run:
        shell: bash
    env:
      VERSION: ${{ matrix.version }}
      SHA256: ${{ matrix.sha256 }}
      PYTHONIOENCODING: utf-8
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-dotnet@v5
        with:
          dotnet-version: 10.0.x
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: "3.11"

      # YMM4 may not be redistributed: it stays outside the workspace, and is never cached or uploaded.
      - name: Download YMM4 Lite
        working-directory: ${{ runner.temp }}
        run: |
          releases=https://github.com/manju-summoner/YukkuriMovieMaker4/releases/download
          curl --fail --location --retry 3 --silent --show-error --output ymm4.zip \
            "$releases/v$VERSION/YukkuriMovieMaker_v${VERSION}_Lite.zip"
          echo "$SHA256 *ymm4.zip" | sha256sum --check
          7z x -oymm4 ymm4.zip > /dev/null
          program=$(find ymm4 -name YukkuriMovieMaker.exe -print -quit)
          echo "YMM4_FOLDER=$(cygpath --absolute --windows "$(dirname "$program")")" >> "$GITHUB_ENV"

      - name: Build the plugin
        env:
          YMM4_PATH: ${{ matrix.references == 'real' && env.YMM4_FOLDER || '' }}
        run: dotnet build plugin-csharp/src/Ymm4d.Plugin --configuration Release

      - name: Run the self-test, open a project of the file editor's, and probe the command line
        run: uv run --locked --no-dev python .github/scripts/real_ymm4.py "$YMM4_FOLDER" "$VERSION" report

      - name: List the export types that nobody has seen constructed
        if: ${{ !cancelled() }}
        run: |
          mkdir -p report
          dotnet run --file .github/scripts/DumpTypes.cs -- "$YMM4_FOLDER" > report/types.txt

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: ymm4-${{ matrix.version }}-${{ matrix.references }}
          path: |
            plugin-csharp/bin/ymm4d.ymme
            report/
