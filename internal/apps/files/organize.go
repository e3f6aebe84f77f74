package files

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/forge/forge/internal/apps/kit"
)

func (d *drive) add(parent *item, i item) *item {
	i.ID, i.Parent = d.Items.NextID(), parent.ID
	i.Shares, i.Comments = map[string]string{}, []comment{}
	return d.Items.Put(i.ID, &i)
}

// folder returns nil unless the ID is that of a folder outside the trash.
func (d *drive) folder(id string) *item {
	if i := d.Items.Get(id); i != nil && i.Folder && d.live(i) {
		return i
	}
	return nil
}

func (d *drive) named(parent *item, name string) *item {
	for _, child := range d.children(parent) {
		if child.Name == name {
			return child
		}
	}
	return nil
}

// conflict says why an item, or a new one if self is nil, cannot have this name
// in this folder.
func (d *drive) conflict(parent *item, name string, self *item) string {
	if parent == nil {
		return "That folder no longer exists."
	}
	if name == "" || strings.Contains(name, "/") {
		return "A name cannot be empty or hold a slash."
	}
	if other := d.named(parent, name); other != nil && other != self {
		return fmt.Sprintf("%s already holds something called %s.", parent.Name, name)
	}
	return ""
}

func (d *drive) createFolder(r kit.Request) kit.Reply {
	parent := d.folder(r.Field("parent"))
	if problem := d.conflict(parent, r.Field("name"), nil); problem != "" {
		return kit.Reject(problem)
	}
	return kit.JSON(d.add(parent, item{Name: r.Field("name"), Folder: true}))
}

func (d *drive) upload(r kit.Request) kit.Reply {
	parent := d.folder(r.Field("parent"))
	if parent == nil || len(r.Uploads) != 1 {
		return kit.Reject("Choose one file, and a folder to put it in.")
	}
	file := r.Uploads[0]
	if old := d.named(parent, file.Name); old != nil && !old.Folder && r.Field("existing") == "replace" {
		old.Content, old.Modified = file.Content, 0
		return kit.JSON(old)
	}
	name, extension := file.Name, path.Ext(file.Name)
	for n := 2; d.named(parent, name) != nil; n++ {
		name = fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(file.Name, extension), n, extension)
	}
	return kit.JSON(d.add(parent, item{Name: name, Content: file.Content}))
}

func (d *drive) rename(r kit.Request, i *item) kit.Reply {
	if problem := d.conflict(d.Items.Get(i.Parent), r.Field("name"), i); problem != "" {
		return kit.Reject(problem)
	}
	i.Name = r.Field("name")
	return kit.JSON(i)
}

func (d *drive) move(r kit.Request, i *item) kit.Reply {
	to := d.folder(r.Field("to"))
	if problem := d.conflict(to, i.Name, i); problem != "" {
		return kit.Reject(problem)
	}
	if slices.Contains(d.trail(to), i) {
		return kit.Reject("A folder cannot be moved into itself.")
	}
	i.Parent = to.ID
	return kit.JSON(i)
}

func setTrashed(trashed bool) func(kit.Request, *item) kit.Reply {
	return func(_ kit.Request, i *item) kit.Reply {
		i.Trashed = trashed
		return kit.JSON(i)
	}
}

func (d *drive) erase(_ kit.Request, i *item) kit.Reply {
	if !i.Trashed {
		return kit.Reject("Move it to the trash first.")
	}
	return d.eraseAll(func(other *item) bool { return slices.Contains(d.trail(other), i) })
}

func (d *drive) emptyTrash(kit.Request) kit.Reply {
	return d.eraseAll(func(i *item) bool { return !d.live(i) })
}

func (d *drive) eraseAll(matches func(*item) bool) kit.Reply {
	gone := d.Items.Where(matches)
	for _, i := range gone {
		d.Items.Delete(i.ID)
	}
	return kit.JSON(map[string]int{"deleted": len(gone)})
}

func share(r kit.Request, i *item) kit.Reply {
	email, emailOK := r.Email("email")
	role, roleOK := r.Choice("role", []string{"Editor", "Commenter", "Viewer"})
	if !emailOK || !roleOK {
		return kit.Reject("Give one email address and a role.")
	}
	i.Shares[email] = role
	return kit.JSON(i)
}

func unshare(r kit.Request, i *item) kit.Reply {
	if i.Shares[r.PathValue("email")] == "" {
		return kit.NotFound()
	}
	delete(i.Shares, r.PathValue("email"))
	return kit.JSON(i)
}

func setLink(r kit.Request, i *item) kit.Reply {
	i.Public = r.Checked("public")
	return kit.JSON(i)
}

func (d *drive) comment(r kit.Request, i *item) kit.Reply {
	if !r.Filled("text") {
		return kit.Reject("Write a comment first.")
	}
	i.Comments = append(i.Comments, comment{Author: d.Me, Text: r.Field("text")})
	return kit.JSON(i)
}
