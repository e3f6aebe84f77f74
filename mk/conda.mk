# $(call conda-install,FOLDER,PACKAGES) installs programs from conda-forge in FOLDER/bin.
define conda-install
@command -v micromamba >/dev/null || { echo "This test installs programs from conda-forge with micromamba: https://mamba.readthedocs.io" >&2; exit 1; }
micromamba create --quiet --yes --prefix $(1) --override-channels --channel conda-forge $(2)
endef
