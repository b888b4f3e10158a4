package edge

import (
	"context"
	"net/http"

	"github.com/tickyard/tickyard/gateway/internal/catalog"
	"github.com/tickyard/tickyard/gateway/internal/report"
	"github.com/tickyard/tickyard/internal/files/website"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// A regionHandler serves what a client needs to choose its region.
type regionHandler struct {
	catalog *catalog.Catalog
	report  *report.Reporter
}

// list answers from memory once it can, since a region that has lost its Redis must still be able
// to name the others.
func (h regionHandler) list(w http.ResponseWriter, r *http.Request) {
	if len(h.catalog.Latest().Queues) == 0 {
		ctx, cancel := context.WithTimeout(r.Context(), catalog.Patience)
		defer cancel()
		if _, err := h.catalog.View(ctx); err != nil {
			refuse(w, h.report.Unavailable("list the regions", err))
			return
		}
	}
	regions := h.catalog.Regions()
	list := control.RegionList{Items: []control.Region{}, Region: regions.Here}
	for _, region := range regions.Regions {
		list.Items = append(list.Items, control.Region{Name: region.Name, URL: region.URL, Open: regions.IsOpen(region.Name)})
	}
	reply(w, http.StatusOK, list)
}

// probe never waits, so the time that it takes is the network's. It has no limit for each
// address, because a refusal would cost as much as the answer.
func (h regionHandler) probe(w http.ResponseWriter, _ *http.Request) {
	regions := h.catalog.Regions()
	w.Header().Set("Timing-Allow-Origin", "*")
	reply(w, http.StatusOK, control.LatencyProbe{Region: regions.Here, Open: regions.IsOpen(regions.Here)})
}

// preload has a browser fetch the SDK's code for regions along with the front page, if the game has
// any. Otherwise the choice of a region would wait for that code.
func (h regionHandler) preload(site http.Handler) http.Handler {
	links := website.RegionPreloads()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" && len(h.catalog.Regions().Regions) > 0 {
			w.Header().Set("Link", links)
		}
		site.ServeHTTP(w, r)
	})
}
