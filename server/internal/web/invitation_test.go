package web_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server"
)

func testFriendsInAnOpenRoomStayTogether(browser context.Context, t *testing.T) {
	s := newSite(t, server.Config{Grace: time.Millisecond})
	// Someone else has opened a room first, so Ada's is not the one that a restarted server would open for her.
	s.addPlayer("", "Bo")
	ada := join(browser, s, "match/", "Ada")
	ada.sees("#settings", "starts by itself")
	invitation := eval[string](ada, "invite.value")
	eve := open(browser, t, invitation)
	eve.enter("name", "Eve")
	ada.sees("#members", "Eve")

	s.stop()
	ada.isIn("reconnecting")
	eve.isIn("reconnecting")
	s.start()
	for _, p := range []tab{ada, eve} {
		p.isIn("playing")
		p.await("location.href == %s && members.children.length == 2", invitation)
	}

	// Ada comes back after the grace, when a newcomer would be sent to an older lobby.
	eve.do(chromedp.Click("#leave"))
	ada.do(chromedp.Navigate("about:blank"))
	s.awaitMetric("arena_rooms 0", true)
	s.addPlayer("match/open-99", "Bo")
	ada.do(chromedp.Navigate(invitation))
	ada.sees("#members", "Ada you · host")
	ada.await("location.href == %s", invitation)
}

func testAPlayerWhoseOpenRoomFilledIsToldOfTheMove(browser context.Context, t *testing.T) {
	s := newSite(t, server.Config{RoomSize: 1})
	ada := join(browser, s, "", "Ada")
	s.refusing.Store(true)
	s.cut()
	s.awaitMetric("arena_rooms 0", true)
	s.addPlayer("open-1", "Eve")
	s.refusing.Store(false)
	ada.sees("#notice", "Your room was full")
	ada.sees("#room-name", "open-3")
}

func testAPastedInvitationLeadsToItsRoom(browser context.Context, t *testing.T) {
	s := newSite(t, server.Config{})
	ada, eve := join(browser, s, "match/%20tea%20%26%20cake", "Ada"), open(browser, t, s.url)
	ada.sees("#members", "Ada")
	ada.await("!document.getElementById('open-hint').checkVisibility()")
	invitation := eval[string](ada, "invite.value")
	paste := func(text string) {
		eve.sees("#entrance", "Join a game")
		eve.await(`document.getElementById("name").value = "Eve"`)
		eve.do(chromedp.Click("[value=coins]"), chromedp.Focus("#room"))
		eve.enter("room", text)
	}
	for _, text := range []string{invitation, strings.TrimPrefix(invitation, "http://"), "Join us at " + invitation + " now"} {
		paste(text)
		eve.sees("#members", "Ada host Eve you")
		eve.do(chromedp.Click("#leave"))
	}
	paste("https://elsewhere.test/?room=match/a")
	eve.await("room.validationMessage.includes('is for elsewhere.test')")
}

func testAReopenedInvitationAsksForTheToken(browser context.Context, t *testing.T) {
	s := newSite(t, server.Config{Grace: time.Millisecond, Authenticate: func(_ context.Context, join proto.Join) error {
		if join.Token != "sesame" {
			return errors.New("wrong or missing token")
		}
		return nil
	}})
	ada := open(browser, t, s.url+"?room=match/")
	ada.enter("name", "Ada")
	ada.enter("token", "sesame")
	ada.sees("#members", "Ada")
	invitation := eval[string](ada, "invite.value")
	ada.do(chromedp.Navigate("about:blank"))
	s.awaitMetric("arena_rooms 0", true)

	ada = open(browser, t, invitation)
	ada.sees("#notice", "Enter this server’s token")
	ada.await("!document.body.innerText.includes('wrong')")
	ada.enter("token", "sesame")
	ada.sees("#members", "Ada you")
	ada.await("location.href == %s", invitation)
}
