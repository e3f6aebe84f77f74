package sandbox

import "errors"

func sitePortRules() (uintptr, error) { return 0, errors.ErrUnsupported }

func withoutSitePorts(func() error) error { return errors.ErrUnsupported }
