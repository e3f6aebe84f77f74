# Mopidy, a music server whose web client speaks JSON-RPC over a websocket.

MUSICBOX_VERSION := 3.1.0
TEST_ALL_DEPS += mopidy

.PHONY: mopidy

# The web client is an extension of Debian's Mopidy, so its dependencies are left out.
mopidy:
	@command -v mopidy >/dev/null || sh scripts/apt-install.sh --no-install-recommends mopidy
	@test -d $(TOOLS)/mopidy/mopidy_musicbox_webclient || \
		python3 -m pip install --quiet --disable-pip-version-check --no-deps --no-compile \
			--target $(TOOLS)/mopidy mopidy-musicbox-webclient==$(MUSICBOX_VERSION)
