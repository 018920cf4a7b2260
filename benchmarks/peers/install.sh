#!/usr/bin/env bash
# Installs the tools that `make bench` runs beside ours in a folder of their own: bash install.sh FOLDER
set -euo pipefail
peers=$1

"${PYTHON:-python3}" -m venv "$peers"
"$peers/bin/pip" install --quiet --disable-pip-version-check 'spacy~=3.8.0' nltk eflomal

# spaCy's models are not on PyPI. They come from conda-forge, or from spaCy's own downloader.
for model in en_core_web_sm de_core_news_sm xx_ent_wiki_sm; do
    if command -v micromamba >/dev/null; then
        prefix=$(cd "$peers" && pwd)/conda-$model
        micromamba create --yes --quiet --no-deps --channel conda-forge --prefix "$prefix" "spacy-model-$model=3.8"
        cp -R "$prefix/$model"* "$peers"/lib/python*/site-packages/
    else
        "$peers/bin/python" -m spacy download "$model"
    fi
done
