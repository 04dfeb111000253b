package web_test

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/proto"
	"github.com/arena/arena/server"
)

func testSilenceIsNoticedAndRetried(browser context.Context, t *testing.T) {
	s, quiet := newSite(t, server.Config{}), newSite(t, server.Config{})
	bystander := join(browser, quiet, "mud/a", "Bo")
	inLobby, inMUD, newcomer := join(browser, s, "match/a", "Ada"), join(browser, s, "mud/a", "Eve"), open(browser, t, s.url)
	newcomer.sees("#entrance", "Join a game")
	s.silent.Store(true)
	newcomer.enter("name", "Kim")
	newcomer.sees("#notice", "Joining…")
	inLobby.sees("#notice", "The connection was lost")
	inLobby.looksRight("reconnecting")
	inMUD.sees("#notice", "The connection was lost")
	newcomer.sees("#notice", "The server cannot be reached. Trying again…")
	s.silent.Store(false)
	s.cut()
	for _, p := range []tab{inLobby, inMUD, newcomer} {
		p.isIn("playing")
	}
	inLobby.await("members.children.length == 1 && !notice.innerText")

	// A room that is only quiet is not taken for lost.
	bystander.isIn("playing")
	quiet.awaitMetric(`arena_closes_total{reason="left"} 0`, true)
}

func testARestartIsSurvived(browser context.Context, t *testing.T) {
	s := newSite(t, server.Config{})
	ada, eve := join(browser, s, "", "Ada"), join(browser, s, "match/a", "Eve")
	// Kim names Ada's room. Otherwise, if Kim got in before Ada, the server could open another one for Kim.
	kim := open(browser, t, s.url+"?room="+eval[string](ada, "document.getElementById('room-name').innerText"))
	kim.sees("#entrance", "Join a game")
	s.stop()
	ada.sees("#notice", "The server has shut down. Getting you back in…")
	kim.enter("name", "Kim")
	kim.sees("#notice", "The server cannot be reached. Trying again…")
	kim.do(chromedp.Click("#leave"))
	kim.isIn("left")
	kim.await("room.value != ''")
	kim.enter("name", "Kim")
	s.start()
	eve.sees("#notice", "no longer held")
	eve.sees("#members", "Eve you · host")
	kim.sees("#scores", "Ada")
	ada.sees("#scores", "Kim")
	join(browser, s, "", "Bo").sees("#scores", "Ada")
}

func testAnOpenRoomStaysOpen(browser context.Context, t *testing.T) {
	s := newSite(t, server.Config{})
	ada := join(browser, s, "", "Ada")
	address := eval[string](ada, "location.href")
	ada.do(chromedp.Navigate(s.url + "healthz"))
	s.awaitMetric("arena_rooms 0", true)
	ada.do(chromedp.Navigate(address))
	ada.sees("#scores .me", "Ada")

	// The room closes during an outage, and someone who is back sooner asks for it by name. Strangers are still sent there.
	name := eval[string](ada, "document.getElementById('room-name').innerText")
	var sooner *botclient.Client
	s.slowly(func() {
		s.cut()
		ada.isIn("reconnecting")
		s.awaitMetric("arena_rooms 0", true)
		sooner = must(botclient.Dial(t.Context(), s.addr, proto.Join{Name: "Bo", Room: name}))(t)
	})
	ada.isIn("playing")
	sooner.Close()
	eve := join(browser, s, "", "Eve")
	eve.sees("#scores", "Ada")

	// The room's name must not outlast the visit.
	eve.do(chromedp.Click("#leave"))
	eve.await("entrance.checkVisibility()")
	eve.do(chromedp.Reload())
	eve.await("entrance.checkVisibility() && room.value == ''")
}

func testASeatOutlastsItsTab(browser context.Context, t *testing.T) {
	s := newSite(t, server.Config{DB: filepath.Join(t.TempDir(), "matches.db")})
	ada, eve := join(browser, s, "match/a", "Ada"), join(browser, s, "match/a", "Eve")
	ada.startMatch("3600")
	eve.sees("#scores", "Ada")
	ada.close()
	eve.sees("#scores", "Ada away")
	ada = open(browser, t, s.url+"?room=match/a")
	ada.sees("#scores .me", "Ada")

	s.refusingGames.Store(true)
	ada.do(chromedp.Reload())
	ada.isIn("reconnecting")
	s.refusingGames.Store(false)
	ada.sees("#scores .me", "Ada")
	eve.await("scores.children.length == 2 && !scores.innerText.includes('away')")
	s.awaitMetric("arena_players 2", true)
}

func testLeavingDuringAnOutageFreesTheSeat(browser context.Context, t *testing.T) {
	s := newSite(t, server.Config{})
	ada := join(browser, s, "match/a", "Ada")
	for name, outage := range map[string]func(){
		"Noticed":   func() { s.refusing.Store(true); s.cut(); ada.isIn("reconnecting") },
		"Unnoticed": func() { s.silent.Store(true) },
	} {
		outage()
		ada.do(chromedp.Click("#leave"))
		ada.isIn("left")
		s.cut()
		s.refusing.Store(false)
		s.silent.Store(false)
		ada.enter("name", name)
		ada.sees("#members", name+" you")
		ada.await("members.children.length == 1")
	}

	// A Leave that the server got leaves nothing to do.
	ada.do(chromedp.Click("#leave"))
	ada.await("localStorage.length == 0")
}
