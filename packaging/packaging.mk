# Releases and the farm's demonstration, for the Makefile to include.

.PHONY: dist dist-check farm-demo

# Archives and Debian packages in dist/. VERSION=v1.2.3 and PLATFORMS="linux/amd64" are optional.
dist:
	scripts/install-tools dist
	VERSION="$(VERSION)" PLATFORMS="$(PLATFORMS)" packaging/dist.sh

# Hunts with the package in dist/, and with "go install" of the last commit, outside the checkout.
dist-check:
	packaging/dist-check.sh

# A PostgreSQL on loopback and two workers, with the findings in demo-out/farm.
farm-demo:
	CGO_ENABLED=0 go build -o bin/ ./cmd/refract ./cmd/refract-farm
	packaging/farm-demo.sh
