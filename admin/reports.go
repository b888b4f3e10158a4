package admin

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"

	"github.com/tickyard/tickyard/admin/internal/part"
	"github.com/tickyard/tickyard/internal/protocol/adminapi"
)

func (a *admin) routeReports() {
	get(a, "list-reports", "/v1/reports", "List what players have reported about each other, newest first", a.listReports)
	get(a, "get-report", "/v1/reports/{id}", "Inspect a report, with the chat that led up to it", a.getReport)
	post(a, "dismiss-report", "/v1/reports/{id}/dismiss", http.StatusOK, "Delete a report that has been dealt with", a.dismissReport)
}

func (a *admin) listReports(ctx context.Context, in *struct {
	Player string `query:"player" doc:"Only those about this player."`
	part.Paging
}) (adminapi.Page[*adminapi.Report], error) {
	return paginate(in.Paging, func(after string, limit int) ([]pageEntry[*adminapi.Report], error) {
		return a.readReports(ctx, after, limit, in.Player)
	})
}

// readReports takes a cursor that counts the reports to skip, and a filter for the reported player.
func (a *admin) readReports(ctx context.Context, after string, limit int, about string) (found []pageEntry[*adminapi.Report], _ error) {
	skip, err := strconv.Atoi(cmp.Or(after, "0"))
	if err != nil || skip < 0 {
		return nil, errCursor
	}
	reports, err := a.Store.Records.Reports.List(ctx, skip, limit)
	for i, r := range reports {
		found = append(found, entryAt(strconv.Itoa(skip+i+1), r, r != nil && passesFilter(about, r.Reported.ID)))
	}
	return found, err
}

func (a *admin) getReport(ctx context.Context, in *part.Named) (*adminapi.Report, error) {
	report, err := a.Store.Records.Reports.Get(ctx, in.ID)
	if report == nil && err == nil {
		err = problem(http.StatusNotFound, "there is no report %.64q: it has been dismissed, or is no longer kept", in.ID)
	}
	return report, err
}

func (a *admin) dismissReport(ctx context.Context, in *part.Named) (adminapi.Done, error) {
	if _, err := a.getReport(ctx, in); err != nil {
		return adminapi.Done{}, err
	}
	return adminapi.Done{Message: "the report is dismissed"}, a.Store.Records.Reports.Remove(ctx, in.ID)
}

// reportsFor returns a player's share of each report that they appear in.
func (a *admin) reportsFor(ctx context.Context, player string) (shares []adminapi.Report, _ error) {
	for skip := 0; ; skip += batchSize {
		reports, err := a.Store.Records.Reports.List(ctx, skip, batchSize)
		if len(reports) == 0 {
			return shares, err
		}
		for _, r := range reports {
			if r != nil && slices.Contains(r.Players(), player) {
				shares = append(shares, shareOf(r, player))
			}
		}
	}
}

// shareOf leaves out of a report who the other people are, and what they wrote.
func shareOf(r *adminapi.Report, player string) adminapi.Report {
	share := adminapi.Report{At: r.At, Room: r.Room}
	if r.Reporter.ID == player {
		share.Reporter, share.Reason = r.Reporter, r.Reason
	}
	if r.Reported.ID == player {
		share.Reported = r.Reported
	}
	for _, line := range r.Chat {
		if line.Player == player {
			share.Chat = append(share.Chat, line)
		}
	}
	return share
}
