package pion

import "context"

// Gather returns the peer's offer with the candidates that it would use.
func (p *Peer) Gather(ctx context.Context) (string, error) {
	offer, err := p.channel.conn.CreateOffer(nil)
	if err == nil {
		err = p.channel.setLocalDescription(ctx, offer)
	}
	if err != nil {
		return "", err
	}
	return p.channel.conn.LocalDescription().SDP, nil
}
