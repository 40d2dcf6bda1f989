#!/usr/bin/env bash
# Installs what the tests need besides Python, where there is apt. Elsewhere those tests skip, or in CI fail.
set -euo pipefail

missing=()
command -v initdb >/dev/null || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || missing+=(postgresql)
command -v chromium >/dev/null || missing+=(chromium)
command -v curl >/dev/null || missing+=(curl)
command -v jq >/dev/null || missing+=(jq)

if ((${#missing[@]})) && command -v apt-get >/dev/null; then
  ((EUID == 0)) && sudo= || sudo=sudo
  $sudo apt-get update -qq
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}"
fi
