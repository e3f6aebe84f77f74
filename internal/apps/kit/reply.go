package kit

import (
	"mime"
	"net/http"
)

// Reply is a handler's answer.
type Reply struct {
	status      int
	contentType string
	location    string
	filename    string
	body        []byte

	template, title string
	data            any
	notice          string
	problem         string
}

// Page renders a template inside the app's layout.
func Page(template, title string, data any) Reply {
	return Reply{status: http.StatusOK, template: template, title: title, data: data}
}

// Done ends a write: it redirects, and the next page shows the notice.
func Done(path, notice string) Reply {
	return Reply{status: http.StatusSeeOther, location: path, notice: notice}
}

// Reject refuses a write. Its status keeps it from counting as a success.
func Reject(message string) Reply {
	return problem(http.StatusUnprocessableEntity, "That did not go through", message)
}

// NotFound says that there is no such page or record.
func NotFound() Reply {
	return problem(http.StatusNotFound, "Not found", "It may have been moved or deleted.")
}

// JSON answers with a value.
func JSON(value any) Reply { return encoded(http.StatusOK, value) }

// Download makes the browser save a file.
func Download(file File) Reply {
	return Reply{status: http.StatusOK, contentType: "application/octet-stream", filename: file.Name, body: []byte(file.Content)}
}

func encoded(status int, value any) Reply {
	return Reply{status: status, contentType: "application/json", body: encode(value)}
}

func problem(status int, title, message string) Reply {
	return Reply{status: status, template: "problem", title: title, data: message, problem: message}
}

func (r Reply) write(w http.ResponseWriter) {
	header := w.Header()
	header.Set("Cache-Control", "no-cache")
	header.Set("X-Content-Type-Options", "nosniff")
	if r.contentType != "" {
		header.Set("Content-Type", r.contentType)
	}
	if r.location != "" {
		header.Set("Location", r.location)
	}
	if r.filename != "" {
		header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": r.filename}))
	}
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body) // a client that has left needs no answer
}
