package admin

import (
	"strings"

	"github.com/forge/forge/internal/apps/kit"
)

type key struct {
	ID      string   `json:"id"`
	Name    string   `json:"name"`
	Service string   `json:"service"`
	Scope   string   `json:"scope"`
	Owner   string   `json:"owner"`
	Created kit.Date `json:"created"`
	Status  string   `json:"status"`
	// Outage says that revoking the key left its service with none. It stays
	// set, so that a check can see the order in which things were done.
	Outage bool `json:"outage"`
}

type flag struct {
	ID          string          `json:"id"`
	Description string          `json:"description"`
	On          map[string]bool `json:"on"` // by environment
}

func (c *console) createKey(r kit.Request) kit.Reply {
	service, serviceOK := r.Choice("service", services)
	scope, scopeOK := r.Choice("scope", scopes)
	if !serviceOK || !scopeOK || !r.Filled("name") {
		return kit.Reject("A key needs a name, a service and a scope.")
	}
	k := &key{ID: c.Keys.NextID(), Name: r.Field("name"), Service: service, Scope: scope, Owner: c.Me, Status: "Active"}
	c.Keys.Put(k.ID, k)
	return c.done("/keys", "Created the key "+k.Name)
}

func (c *console) revokeKey(_ kit.Request, k *key) kit.Reply {
	if k.Status != "Active" {
		return kit.Reject("That key is already revoked.")
	}
	k.Status = "Revoked"
	k.Outage = c.Keys.Where(func(other *key) bool { return other.Service == k.Service && other.Status == "Active" }) == nil
	if k.Outage {
		return c.done("/keys", "Revoked the key "+k.Name+", which took "+k.Service+" offline")
	}
	return c.done("/keys", "Revoked the key "+k.Name)
}

func (c *console) switchFlag(r kit.Request, f *flag) kit.Reply {
	environment, environmentOK := r.Choice("environment", environments)
	to, toOK := r.Choice("to", []string{"on", "off"})
	if !environmentOK || !toOK {
		return kit.Reject("Choose an environment, and on or off.")
	}
	f.On[environment] = to == "on"
	return c.done("/flags?environment="+environment, "Turned "+to+" "+f.ID+" in "+strings.ToLower(environment))
}

func (c *console) deleteFlag(_ kit.Request, f *flag) kit.Reply {
	c.Flags.Delete(f.ID)
	return c.done("/flags", "Deleted the flag "+f.ID+" from every environment")
}
