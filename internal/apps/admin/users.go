package admin

import (
	"cmp"
	"slices"
	"strings"

	"github.com/forge/forge/internal/apps/kit"
)

type user struct {
	ID     string   `json:"id"`
	Name   string   `json:"name"`
	Email  string   `json:"email"`
	Role   string   `json:"role"`
	Teams  []string `json:"teams"`
	Status string   `json:"status"`
	Seen   kit.Date `json:"seen"`
}

func byName(users []*user) []*user {
	slices.SortStableFunc(users, func(a, b *user) int { return cmp.Compare(a.Name, b.Name) })
	return users
}

// Assignable lists the active users, and whoever has the ticket now.
func (c *console) Assignable(t *ticket) []*user {
	return byName(c.Users.Where(func(u *user) bool { return u.Status == "Active" || u.ID == t.Assignee }))
}

func (c *console) listUsers(r kit.Request) kit.Reply {
	found := c.Users.Where(func(u *user) bool { return r.MatchesSearch(u.Name, u.Email) && r.MatchesFilter("role", u.Role) })
	return kit.Page("users", "Users", kit.Paginate(r, byName(found), 10))
}

func (c *console) showUser(_ kit.Request, u *user) kit.Reply {
	return kit.Page("user", u.Name, map[string]any{
		"User":    u,
		"Tickets": c.Tickets.Where(func(t *ticket) bool { return t.Assignee == u.ID && t.Status == "Open" }),
		"Keys":    c.Keys.Where(func(k *key) bool { return k.Owner == u.Name && k.Status == "Active" }),
	})
}

func chosenTeams(r kit.Request) []string {
	return slices.DeleteFunc(slices.Clone(teams), func(team string) bool { return !slices.Contains(r.Form["team"], team) })
}

func (c *console) invite(r kit.Request) kit.Reply {
	email, emailOK := r.Email("email")
	role, roleOK := r.Choice("role", roles)
	switch {
	case !emailOK || !roleOK || !r.Filled("name"):
		return kit.Reject("An invitation needs a name, an email address and a role.")
	case c.Users.Where(func(u *user) bool { return u.Email == email }) != nil:
		return kit.Reject(email + " is already in this workspace.")
	}
	u := &user{ID: c.Users.NextID(), Name: r.Field("name"), Email: email, Role: role, Teams: chosenTeams(r), Status: "Invited"}
	c.Users.Put(u.ID, u)
	return c.done("/users/"+u.ID, "Invited "+email)
}

func (c *console) setAccess(r kit.Request, u *user) kit.Reply {
	role, ok := r.Choice("role", roles)
	if !ok {
		return kit.Reject("Choose a role.")
	}
	u.Role, u.Teams = role, chosenTeams(r)
	return c.done("/users/"+u.ID, "Updated the access of "+u.Name)
}

func (c *console) setStatus(status string) func(kit.Request, *user) kit.Reply {
	return func(_ kit.Request, u *user) kit.Reply {
		if u.Status == status {
			return kit.Reject(u.Name + " is already " + strings.ToLower(status) + ".")
		}
		u.Status = status
		return c.done("/users/"+u.ID, "Set "+u.Name+" to "+strings.ToLower(status))
	}
}

func (c *console) deleteUser(_ kit.Request, u *user) kit.Reply {
	c.Users.Delete(u.ID)
	return c.done("/users", "Deleted "+u.Name+" and all their data")
}
