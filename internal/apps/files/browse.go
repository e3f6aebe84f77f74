package files

import (
	"cmp"
	"slices"
	"strings"

	"github.com/forge/forge/internal/apps/kit"
)

const rootID = "root"

// item is a file or a folder.
type item struct {
	ID       string            `json:"id"`
	Name     string            `json:"name"`
	Parent   string            `json:"parent"`
	Folder   bool              `json:"folder"`
	Content  string            `json:"content"`
	Modified kit.Date          `json:"modified"`
	Tag      string            `json:"tag"`
	Trashed  bool              `json:"trashed"`
	Public   bool              `json:"public"`
	Shares   map[string]string `json:"shares"` // roles by email address
	Comments []comment         `json:"comments"`
}

type comment struct {
	Author string `json:"author"`
	Text   string `json:"text"`
}

// entry is an item as the page gets it.
type entry struct {
	*item
	Date string `json:"date"`
	Size int    `json:"size"`
	// Location names the folders that lead to the item.
	Location string `json:"location"`
}

// listing is all that one view of the page needs.
type listing struct {
	// Trail leads from the root to the open item. It is empty in other views.
	Trail   []entry `json:"trail"`
	Items   []entry `json:"items"`
	Folders []entry `json:"folders"`
}

func (d *drive) trail(i *item) []*item {
	var trail []*item
	for ; i != nil; i = d.Items.Get(i.Parent) {
		trail = slices.Insert(trail, 0, i)
	}
	return trail
}

// live says that neither the item nor a folder above it is in the trash.
func (d *drive) live(i *item) bool {
	return !slices.ContainsFunc(d.trail(i), func(step *item) bool { return step.Trashed })
}

func (d *drive) children(parent *item) []*item {
	return d.Items.Where(func(i *item) bool { return i.Parent == parent.ID && !i.Trashed })
}

func (d *drive) entries(items []*item) []entry {
	entries := make([]entry, len(items))
	for n, i := range items {
		var names []string
		for _, step := range d.trail(d.Items.Get(i.Parent)) {
			names = append(names, step.Name)
		}
		entries[n] = entry{item: i, Date: i.Modified.String(), Size: len(i.Content), Location: strings.Join(names, " / ")}
	}
	return entries
}

func (d *drive) show(trail, items []*item) kit.Reply {
	slices.SortStableFunc(items, func(a, b *item) int {
		if a.Folder == b.Folder {
			return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name))
		}
		if a.Folder {
			return -1
		}
		return 1
	})
	folders := d.Items.Where(func(i *item) bool { return i.Folder && d.live(i) })
	return kit.JSON(listing{Trail: d.entries(trail), Items: d.entries(items), Folders: d.entries(folders)})
}

func (d *drive) open(_ kit.Request, i *item) kit.Reply { return d.show(d.trail(i), d.children(i)) }

func (d *drive) list(keep func(kit.Request, *item) bool) kit.Handler {
	return func(r kit.Request) kit.Reply {
		return d.show(nil, d.Items.Where(func(i *item) bool { return i.ID != rootID && keep(r, i) }))
	}
}

func download(_ kit.Request, i *item) kit.Reply {
	if i.Folder {
		return kit.NotFound()
	}
	return kit.Download(kit.File{Name: i.Name, Content: i.Content})
}
