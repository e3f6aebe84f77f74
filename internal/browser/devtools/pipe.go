package devtools

import (
	"bufio"
	"io"

	"github.com/chromedp/chromedp"
)

// pipeBuffer is what a pipe holds on Linux.
const pipeBuffer = 64 << 10

// Pipe is the transport to a browser with --remote-debugging-pipe. A [Conn] writes the
// commands that it has queued in one go, which wakes the browser once.
func Pipe(replies io.ReadCloser, commands io.WriteCloser) chromedp.Transport {
	buffer := bufio.NewWriterSize(commands, pipeBuffer)
	buffered := struct {
		io.Writer
		io.Closer
	}{buffer, commands}
	return bufferedPipe{chromedp.NewPipeConn(replies, buffered), buffer}
}

type bufferedPipe struct {
	chromedp.Transport
	buffer *bufio.Writer
}
