import re
from pathlib import Path

from setuptools import find_packages, setup

HERE = Path(__file__).parent
VERSION = re.search(r'^__version__ = "(.+)"', (HERE / "stfilters/__init__.py").read_text("utf-8"), re.MULTILINE)[1]
# Data stands at the top of a checkout, and inside the package once installed.
DATA = {"stfilters.lang": "lang", "stfilters.models": "models"}
# Only `train-clusters` needs it. With llvmlite, it would double the size of an install.
CLUSTERS = ["numba>=0.60"]
CAREFUL = ["onnxruntime>=1.20", "tokenizers>=0.20,<1"]  # tokenizers 1.0 has another interface.
# With these, `recipes/space/export.py` writes the model of `--careful`, as the tests do too.
EXPORT = [*CAREFUL, "onnx>=1.17", "safetensors"]
# Later ones send a WebDriver BiDi command that Firefox ESR 153 lacks.
PLAYWRIGHT = "playwright~=1.64.1"

setup(
    name="stfilters",
    version=VERSION,
    description="Unix filters that find what happened, where and when in English, German and Bulgarian tweets",
    long_description=(HERE / "README.md").read_text("utf-8"),
    long_description_content_type="text/markdown",
    # The code is MIT. The rest is for the models' data, as LICENSE-MODELS explains.
    license_expression=(
        "MIT AND BSD-2-Clause-Views AND CC-BY-4.0 AND CC-BY-SA-4.0 AND CC0-1.0 AND LGPL-2.1-or-later AND Unicode-3.0 "
        "AND LicenseRef-stfilters-models"
    ),
    license_files=["LICENSE", "LICENSE-MODELS", "models/gazetteer-notices.txt"],
    python_requires=">=3.10",
    packages=[*find_packages(include=["stfilters", "stfilters.*"]), *DATA],
    package_dir=DATA,
    package_data={"": ["**/*"]},
    exclude_package_data={"": ["*.pyc"]},
    include_package_data=False,
    scripts=sorted(f"bin/{path.name}" for path in (HERE / "bin").iterdir() if path.is_file()),
    install_requires=[
        "anyascii>=0.3",
        "backports.zstd; python_version < '3.14'",
        "click>=8.1",
        "marisa-trie>=1.2",
        "msgspec>=0.19",
        "numpy>=2",
        "orjson>=3.10",
        "pycountry>=24",
        "python-calamine>=0.12",
        "python-crfsuite>=0.9.11",
        "python-dateutil>=2.8",
        "sacremoses>=0.1.1",
        "tomli>=2; python_version < '3.11'",
        "tqdm>=4.66",
        "tzdata",
        "tzfpy>=0.16",
        "xlsxwriter>=3.3.8",
        "xopen[zstd]>=2",
        "zlib-ng>=0.5",
    ],
    extras_require={
        "careful": CAREFUL,
        "clusters": CLUSTERS,
        "kafka": ["confluent-kafka>=2.6"],
        "mt": ["ctranslate2>=4.4", "sentencepiece", "torch>=2.6", "transformers>=4.46"],
        "osm": ["osmium>=4"],
        "parquet": ["pyarrow>=16"],
        "spark": ["pyspark>=3.5"],
        "fuzz": ["atheris"],
        "test": [
            *CLUSTERS,
            *EXPORT,
            "confluent-kafka>=2.6",
            "duckdb",
            "hypothesis>=6.100",
            "langid==1.1.6",
            "openpyxl",
            "osmium>=4",
            "pandas",
            PLAYWRIGHT,
            "polars",
            "pyarrow>=16",
            "pytest>=8",
            "tomlkit",
        ],
        "dev": ["build", "mypy~=2.5.0", "ruff~=0.17.8", "types-python-dateutil", "types-tqdm"],
        "recipes": [
            *CLUSTERS,
            *EXPORT,
            "babel==2.19.0",
            "faker==40.83.0",
            "langid==1.1.6",
            "openpyxl",
            "pillow",
            PLAYWRIGHT,
            "pyshp",
            "scipy",
            "shapely",
            "spacy-lookups-data==1.0.5",
            "tomlkit",
            "wordfreq==3.1.1",
        ],
    },
    classifiers=[
        "Environment :: Console",
        "Intended Audience :: Science/Research",
        "Natural Language :: Bulgarian",
        "Natural Language :: English",
        "Natural Language :: German",
        "Operating System :: POSIX",
        *(f"Programming Language :: Python :: 3.{minor}" for minor in range(10, 14)),
        "Topic :: Text Processing :: Filters",
        "Topic :: Text Processing :: Linguistic",
    ],
)
