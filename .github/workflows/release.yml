# Pushing the tag vX.Y.Z, with that version in CMakeLists.txt, publishes the archives that action.yml fetches.
name: release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions: {}

jobs:
  package:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Check the tag against the version
        run: |
          read -r version _ < <(scripts/release-id)
          [ "v$version" = "$GITHUB_REF_NAME" ] || { echo "CMakeLists.txt says $version, not $GITHUB_REF_NAME." && exit 1; }
      - run: COUNTERSIGN_ACTION="$GITHUB_REPOSITORY@$(git rev-parse HEAD)" scripts/on-debian scripts/package
      - name: Run it outside the system that built it
        run: |
          tar -xzf build/package/*.tar.gz -C "$RUNNER_TEMP" --strip-components 1
          "$RUNNER_TEMP/countersign" --version
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: package-${{ runner.arch }}
          path: build/package
          if-no-files-found: error
          retention-days: 1

  publish:
    needs: package
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write # the release
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          path: packages
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" packages/* --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
