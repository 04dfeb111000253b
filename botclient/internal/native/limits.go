package native

import (
	"errors"
	"fmt"
	"time"

	"github.com/arena/arena/internal/net/client"
	"github.com/arena/arena/proto"
)

const keepAlivePeriod = client.IdleLimit / 2

// startKeepAlives keeps a bot whose inputs are rare from being closed as idle.
func (d *driver) startKeepAlives() {
	if time.Duration(float64(time.Second)/d.factory.group.InputRate) > keepAlivePeriod {
		d.session.After(keepAlivePeriod, func() {
			d.game.keepAlive()
			d.startKeepAlives()
		})
	}
}

// fail ends the session. A Close for a flood that the scenario asked for is not the server's fault.
func (d *driver) fail(err error) {
	rate, limit := d.factory.group.InputRate, client.FramesPerTick*int(d.welcome.TickRate)
	closed, isClose := errors.AsType[proto.Close](err)
	if isClose && closed.Reason == proto.ReasonFlood && limit > 0 && rate > float64(limit) {
		d.session.Abort(fmt.Sprintf("input_rate %v is a flood by arena's protocol: lower it to %d or less", rate, limit), "")
		return
	}
	d.session.Fail(err)
}
