# Apps that this project did not write, for the tests of examples/suites and of
# MiniWoB++. Nothing of theirs is committed.
MINIWOB_VERSION := 1.1.0
TODOMVC_VERSION := 0.1.1
DJANGO_VERSION := 5.2.20
TIDDLYWIKI_VERSION := 5.4.1
TEST_ALL_DEPS += apps

.PHONY: apps debian-apps

apps: $(TOOLS)/miniwob $(TOOLS)/todomvc $(TOOLS)/tiddlywiki $(TOOLS)/django/installed debian-apps

# Only the pages are wanted, so the package's Python dependencies are left out.
$(TOOLS)/miniwob:
	rm -rf $@.part
	python3 -m pip install --quiet --disable-pip-version-check --no-deps --no-compile --target $@.part miniwob==$(MINIWOB_VERSION)
	mv $@.part/miniwob $@
	rm -rf $@.part

$(TOOLS)/todomvc:
	rm -rf $@.part && mkdir -p $@.part
	cd $@.part && tar -xzf "$$(npm pack --silent todomvc@$(TODOMVC_VERSION))" package/examples/react package/examples/vue
	mv $@.part/package/examples $@
	rm -rf $@.part

$(TOOLS)/tiddlywiki:
	rm -rf $@.part && mkdir -p $@.part
	cd $@.part && tar -xzf "$$(npm pack --silent tiddlywiki@$(TIDDLYWIKI_VERSION))"
	mv $@.part/package $@
	rm -rf $@.part

$(TOOLS)/django/installed:
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check django==$(DJANGO_VERSION)
	touch $@

# With php-cgi named before it, DokuWiki does not pull in a web server.
debian-apps:
	@{ command -v fossil && command -v php && test -d /usr/share/dokuwiki; } >/dev/null || \
		sh scripts/apt-install.sh --no-install-recommends php-cgi php-cli fossil dokuwiki
