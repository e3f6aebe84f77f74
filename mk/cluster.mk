# A real Temporal server, and rclone as a real S3-compatible one.
CLUSTER := $(TOOLS)/cluster
TEST_ALL_DEPS += $(CLUSTER)/bin/temporal

.PHONY: bench-cluster

$(CLUSTER)/bin/temporal:
	$(call conda-install,$(CLUSTER),'temporalio-cli=1.7' 'rclone=1.73')

# Fails if Temporal adds 100 ms or more to a trial.
bench-cluster: browser $(CLUSTER)/bin/temporal
	go test -tags all -run '^$$' -bench . -benchtime 100x ./internal/jobs/cluster
