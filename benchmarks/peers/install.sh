#!/usr/bin/env bash
# Installs the tools that `make bench` runs beside ours in a folder of their own: bash install.sh FOLDER
set -euo pipefail
peers=$1

"${PYTHON:-python3}" -m venv "$peers"
"$peers/bin/pip" install --quiet --disable-pip-version-check 'spacy~=3.8.0' nltk eflomal

# spaCy's models are not on PyPI. They come from conda-forge, or from spaCy's own downloader.
if command -v micromamba >/dev/null; then
    micromamba create --yes --quiet --no-deps --channel conda-forge --prefix "$(cd "$peers" && pwd)/conda" \
        'spacy-model-en_core_web_sm=3.8'
    cp -R "$peers"/conda/en_core_web_sm* "$peers"/lib/python*/site-packages/
else
    "$peers/bin/python" -m spacy download en_core_web_sm
fi
