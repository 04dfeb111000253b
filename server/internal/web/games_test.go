package web_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server"
)

func testALockedDatabaseAndADraw(browser context.Context, t *testing.T) {
	path := filepath.Join(t.TempDir(), "matches.db")
	s := newSite(t, server.Config{DB: path})
	lock := must(sql.Open("sqlite3", path))(t)
	defer lock.Close()
	must(lock.Exec("BEGIN IMMEDIATE"))(t)
	ada, _ := join(browser, s, "match/a", "Ada"), join(browser, s, "match/a", "Eve")
	ada.set("coin-count", "1")
	ada.startMatch("1")
	ada.sees("#results", "A draw Ada you 0 Eve 0 This match was not saved.")
}

func testUnseenScoresAreUnknown(browser context.Context, t *testing.T) {
	s := newSite(t, server.Config{ViewRadius: 1})
	ada, _ := join(browser, s, "match/a", "Ada"), join(browser, s, "match/a", "Eve")
	ada.startMatch("3600")
	ada.sees("#scores", "Eve score unknown")
	ada.await("scores.querySelectorAll('b').length == 1 && !scores.querySelector('[value]')")
	ada.looksRight("unknown-score")
}

func testOnlyStartStartsAMatchOnce(browser context.Context, t *testing.T) {
	s := newSite(t, server.Config{})
	ada, eve := join(browser, s, "match/a", "Ada"), join(browser, s, "match/a", "Eve")
	ada.sees("#members", "Eve")
	// The answers to two changes come while another field has the focus. Enter starts nothing.
	const change = `seconds.value = %d; seconds.dispatchEvent(new Event("change", { bubbles: true })); true`
	s.slowly(func() {
		eval[bool](ada, fmt.Sprintf(change, 2))
		time.Sleep(100 * time.Millisecond) // two ticks, so that each change gets a Lobby of its own
		eval[bool](ada, fmt.Sprintf(change, 1))
		eval[bool](ada, `window.undone = false;
			new MutationObserver(() => undone ||= seconds.value != 1).observe(members, { childList: true });
			document.getElementById("coin-count").focus(); true`)
	})
	ada.enter("coin-count", "7")
	eve.await("seconds.value == 1 && document.getElementById('coin-count').value == 7 && lobby.checkVisibility()")
	ada.await("seconds.value == 1 && !undone")
	s.awaitMetric("arena_tick_duration_seconds_count 0", true)

	s.slowly(func() { eval[bool](ada, "start.click(); start.click(); true") })
	ada.sees("#results", "not saved")
	ada.do(chromedp.KeyEvent(" "), chromedp.KeyEvent("\r"))
	ada.set("seconds", "5")
	eve.await("seconds.value == 5 && results.checkVisibility()")
	s.awaitMetric("arena_tick_duration_seconds_count 20\n", true)
	s.awaitMetric("arena_refused_messages_total", false)
}

func testMUDKeys(browser context.Context, t *testing.T) {
	s := newSite(t, server.Config{})
	ada := join(browser, s, "mud/a", "Ada")
	press := func(code string) { ada.key(input.DispatchKeyEventTypeKeyDown, code) }
	ada.sees("#whereabouts", "Town Square")
	s.slowly(func() {
		press("ArrowUp")
		press("ArrowLeft")
	})
	ada.sees("#log", "You walked to Forest Path. You walked to Hilltop.")
	press("ArrowUp")
	ada.sees("#log", "No exit leads north from Forest Path.")
	ada.do(chromedp.Click("#log"))
	press("ArrowDown")
	ada.sees("#whereabouts", "Dark Forest")
	ada.await("!notice.innerText")
}

func testOddRoomNames(browser context.Context, t *testing.T) {
	s := newSite(t, server.Config{})
	ada, eve := open(browser, t, s.url), open(browser, t, s.url)
	for _, room := range []struct{ game, typed, name, list string }{
		{"coins", "mud", "mud", "#scores"},
		{"coins", "10/12", "coins/10/12", "#scores"},
		{"coins", "match/team/1", "match/team/1", "#members"},
		{"match", "match/mud/1", "match/mud/1", "#members"},
	} {
		ada.do(chromedp.Click("[value=" + room.game + "]"))
		ada.await("room.value = %s", room.typed)
		ada.do(chromedp.Focus("#name"))
		ada.enter("name", "Ada")
		ada.sees(room.list, "Ada")
		ada.await("document.getElementById('room-name').innerText == %s", room.name)
		eve.do(chromedp.Navigate(eval[string](ada, "location.href")))
		eve.enter("name", "Eve")
		ada.sees(room.list, "Eve")
		ada.do(chromedp.Click("#leave"))
		eve.do(chromedp.Click("#leave"))
	}
}

func testASmallPhone(browser context.Context, t *testing.T) {
	s := newSite(t, server.Config{Authenticate: func(_ context.Context, join proto.Join) error {
		if join.Token != "sesame" {
			return errors.New("wrong or missing token: send the server's ARENA_TOKEN")
		}
		return nil
	}})
	ada := open(browser, t, s.url+"?room=match/a")
	upright := chromedp.EmulateViewport(375, 553, chromedp.EmulateTouch)
	sideways := chromedp.EmulateViewport(553, 375, chromedp.EmulateTouch)
	inViewBothWays := func(name string, selectors ...string) {
		t.Helper()
		for i, turn := range []chromedp.Action[chromedp.Void]{upright, sideways} {
			ada.do(turn)
			for _, selector := range selectors {
				ada.seesOnScreen(selector)
			}
			ada.looksRight(name + []string{"-upright", "-sideways"}[i])
		}
		ada.do(upright)
	}
	ada.do(upright)
	ada.enter("name", "Ada")
	ada.sees("#notice", "did not let you in")
	inViewBothWays("refusal", "#notice", "#token")
	ada.enter("token", "sesame")
	for _, match := range []string{"1", "2"} {
		ada.startMatch("1")
		ada.await("!start.disabled")
		inViewBothWays("results-"+match, "#winner")
	}
	ada.startMatch("3600")
	inViewBothWays("match", "#field")
	ada.do(chromedp.Click("#leave"), chromedp.Click("[value=mud]"), chromedp.Click("#join"))
	ada.sees("[aria-current=true]", "Town Square Ada")
	inViewBothWays("mud", "#map")
}
