package keys

// The mailboxes are in the records store. They share a tag, so that one command can wait on two.
const mailboxTag = prefix + "{mailbox}:"

// RegionMailbox lists the requests that wait for any of a region's admins.
func RegionMailbox(region string) string { return mailboxTag + "region:" + region }

// AdminMailbox lists the replies that wait for one admin process.
func AdminMailbox(admin string) string { return mailboxTag + "admin:" + admin }

// OpenCall exists while the admin that sent a request wants replies to it.
func OpenCall(call string) string { return mailboxTag + "call:" + call }

// Claim names the process that has claimed some work.
func Claim(work string) string { return prefix + "claim:" + work }

// AuditNumber holds the number of a recent change in the audit log.
func AuditNumber(id string) string { return prefix + "{audit}:number:" + id }

// AuditBacklog returns the KEYS of every script of the audit backlog, in a region's own Redis:
//
//	entries     hash    id → Change
//	answer:KEY  string  an Answer
func AuditBacklog(key string) []string {
	const tag = prefix + "{audit}:"
	return []string{tag + "backlog", tag + "answer:backlog:" + key}
}
