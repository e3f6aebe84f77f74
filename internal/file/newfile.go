package file

import (
	"errors"
	"io/fs"
	"os"
)

// This file writes files without ever replacing one of the user's.

// Write creates a file. If the path is taken, the error is [fs.ErrExist].
func Write(path string, data []byte, mode fs.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}
