package files

import "github.com/forge/forge/internal/apps/kit"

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
