package web_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/internal/testkit/testtool"
	"github.com/arena/arena/proto"
	"github.com/arena/arena/server"
	"github.com/arena/arena/server/internal/web"
)

const hostile = `<img src=x onerror=alert(1)>"&שם`

func TestFilesComeWithAStrictPolicy(t *testing.T) {
	for path, kind := range map[string]string{
		"/": "text/html", "/main.js": "text/javascript", "/server.js": "text/javascript", "/style.css": "text/css",
		"/favicon.ico": "image/svg+xml",
	} {
		got := httptest.NewRecorder()
		web.Handler(web.Server{}).ServeHTTP(got, httptest.NewRequest(http.MethodGet, path, nil))
		policy := got.Header().Get("Content-Security-Policy")
		if got.Code != http.StatusOK || !strings.HasPrefix(got.Header().Get("Content-Type"), kind) ||
			!strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s: %d %v", path, got.Code, got.Header())
		}
	}
}

// TestInABrowser shares one browser. Each site is an origin of its own, so the tests share no storage.
func TestInABrowser(t *testing.T) {
	browser := testtool.Browser(t)
	must(0, chromedp.Do(browser, chromedp.Navigate("about:blank")))(t) // or each tab would start another
	for _, test := range []func(context.Context, *testing.T){
		testSilenceIsNoticedAndRetried, testARestartIsSurvived, testAnOpenRoomStaysOpen, testASeatOutlastsItsTab,
		testALockedDatabaseAndADraw, testUnseenScoresAreUnknown, testOnlyStartStartsAMatchOnce, testMUDKeys,
		testOddRoomNames, testASmallPhone, testTwoPeoplePlayCoinsAmongBots, testAMatchSurvivesAReloadAndALostConnection,
		testBackAfterTheGraceTakesANewSeat, testTwoPeopleWalkTheMUD, testTheEntranceSaysWhyItRefuses, testMotionIsSmooth,
		testFriendsInAnOpenRoomStayTogether, testAPlayerWhoseOpenRoomFilledIsToldOfTheMove, testAPastedInvitationLeadsToItsRoom,
		testAReopenedInvitationAsksForTheToken, testLeavingDuringAnOutageFreesTheSeat, testOwnScoreAndHintStayInView,
		testASecondFingerDoesNotEndADrag, testPlayersCanBeToldApart,
	} {
		_, name, _ := strings.Cut(runtime.FuncForPC(reflect.ValueOf(test).Pointer()).Name(), "web_test.test")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(browser, t)
		})
	}
}

// showsCoins is the condition that the canvas has the colour of a coin.
// It reads a copy, because Chromium warns of a canvas that is read often.
const showsCoins = `(() => {
	const copy = new OffscreenCanvas(field.width, field.height).getContext("2d");
	copy.drawImage(field, 0, 0);
	return new Uint32Array(copy.getImageData(0, 0, field.width, field.height).data.buffer).includes(0xff3dc8ff);
})()`

func testTwoPeoplePlayCoinsAmongBots(browser context.Context, t *testing.T) {
	s := newSite(t, server.Config{})
	ada := open(browser, t, s.url)
	ada.sees("#entrance", "Join a game")
	ada.await("!document.body.innerText.includes('token')")
	ada.looksRight("entrance")
	ada.enter("name", "Ada")
	ada.sees("#scores .me", "Ada you")
	eve := open(browser, t, s.url).onDarkPhone()
	eve.enter("name", hostile)
	eve.sees("#scores", "Ada")
	ada.sees("#scores", hostile)
	sendBotsHome := s.addBots(t, 10)
	ada.await("scores.children.length == 12 && scores.innerText.includes('bot-9') && " + showsCoins)
	ada.looksRight("coins")
	eve.looksRight("coins-phone")
	sendBotsHome()

	ada.key(input.DispatchKeyEventTypeKeyDown, "ArrowLeft")
	ada.key(input.DispatchKeyEventTypeKeyDown, "KeyW")
	eve.touch(input.DispatchTouchEventTypeTouchStart, &input.TouchPoint{X: 150, Y: 200})
	eve.touch(input.DispatchTouchEventTypeTouchMove, &input.TouchPoint{X: 200, Y: 250})
	awaitHeadings(t, s, [2]int{-1, -1}, [2]int{1, 1})
	ada.key(input.DispatchKeyEventTypeKeyUp, "ArrowLeft")
	ada.key(input.DispatchKeyEventTypeKeyUp, "KeyW")
	ada.key(input.DispatchKeyEventTypeKeyDown, "ArrowRight")
	eve.touch(input.DispatchTouchEventTypeTouchMove, &input.TouchPoint{X: 150, Y: 100})
	awaitHeadings(t, s, [2]int{1, 0}, [2]int{0, -1})

	ada.do(chromedp.Reload())
	ada.sees("#scores .me", "Ada you")
	eve.do(chromedp.Click("#leave"))
	eve.sees("#entrance", "Join a game")
	ada.await("scores.children.length == 1")
}

// awaitHeadings watches through a bot until the first players each go their way, or have reached the wall there.
func awaitHeadings(t *testing.T, s *site, headings ...[2]int) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), timeout)
	defer cancel()
	bot := must(botclient.Dial(ctx, s.addr, proto.Join{Name: "bot"}))(t)
	defer bot.Close()
	goes := func(from, to uint16, way int) bool {
		return way == 0 && from == to || (int(to)-int(from))*way > 0 || way != 0 && int(to) == 500+500*way
	}
	for before := must(bot.State(ctx))(t); ; {
		must(0, bot.Press(0))(t)
		now, all := must(bot.State(ctx))(t), true
		for i, way := range headings {
			all = all && goes(before.Players[i].X, now.Players[i].X, way[0]) && goes(before.Players[i].Y, now.Players[i].Y, way[1])
		}
		if all {
			return
		}
		before = now
	}
}

func testAMatchSurvivesAReloadAndALostConnection(browser context.Context, t *testing.T) {
	s := newSite(t, server.Config{DB: filepath.Join(t.TempDir(), "matches.db")})
	ada := open(browser, t, s.url)
	ada.do(chromedp.Click("[value=match]"), chromedp.SendKeys("#room", "tea & cake"), chromedp.Focus("#name"))
	ada.enter("name", "Ada")
	ada.sees("#members", "Ada you · host")
	eve := open(browser, t, eval[string](ada, "invite.value")).onDarkPhone()
	eve.enter("name", hostile)
	eve.sees("#host-hint", "Waiting for Ada")
	eve.await("start.matches(':disabled')")
	ada.sees("#members", hostile)
	ada.looksRight("lobby")

	ada.startMatch("1")
	for name, p := range map[string]tab{"results": ada, "results-phone": eve} {
		p.sees("#results", "Saved as match 1.")
		p.sees("#standings", hostile)
		p.await("seconds.value == 1 && standings.children.length == 2")
		p.looksRight(name)
	}

	ada.startMatch("3600")
	eve.sees("#clock", "59:")
	const seat = `JSON.parse(sessionStorage["arena.ticket"]).resumeToken`
	before := eval[string](ada, seat)
	backInPlay := func(p tab) {
		p.await("!notice.innerText && scores.children.length == 2 && !scores.innerText.includes('away') && " + showsCoins)
	}
	ada.do(chromedp.Reload())
	backInPlay(ada)
	ada.looksRight("match")

	eval[bool](ada, "new MutationObserver(() => window.told ||= notice.innerText).observe(notice, {childList: true}), true")
	s.cut()
	ada.await("window.told?.includes('connection was lost')")
	backInPlay(ada)
	backInPlay(eve)
	if after := eval[string](ada, seat); after != before || after == "" {
		t.Errorf("Ada's seat was %q and is %q", before, after)
	}

	// Duplicating a tab copies its storage.
	twin := open(browser, t, s.url)
	twin.await("sessionStorage['arena.ticket'] = %s", eval[string](ada, "sessionStorage['arena.ticket']"))
	twin.do(chromedp.Reload())
	twin.sees("#scores .me", "Ada")
	ada.sees("#notice", "playing in another tab")
}

func testBackAfterTheGraceTakesANewSeat(browser context.Context, t *testing.T) {
	s := newSite(t, server.Config{Grace: time.Millisecond})
	ada, eve := open(browser, t, s.url+"?room=match/a"), open(browser, t, s.url+"?room=match/a")
	ada.enter("name", "Ada")
	ada.sees("#members", "host")
	eve.enter("name", "Eve")
	eve.sees("#members", "Ada host")
	ada.do(chromedp.Navigate("about:blank"))
	eve.sees("#members", "Eve you · host")
	eve.await("members.children.length == 1")
	// chromedp's own Back waits for a load, which never comes for a page from the browser's cache.
	// The navigation may cut off this call's answer, so the next line is what shows that it worked.
	_, _ = chromedp.Run(ada.ctx, chromedp.Evaluate[bool]("history.back(), true"))
	ada.sees("#notice", "no longer held")
	ada.sees("#members", "Eve host Ada you")
}

func testTwoPeopleWalkTheMUD(browser context.Context, t *testing.T) {
	s := newSite(t, server.Config{})
	ada, eve := open(browser, t, s.url+"?room=mud/a"), open(browser, t, s.url+"?room=mud/a").onDarkPhone()
	ada.enter("name", "Ada")
	ada.sees("[aria-current=true]", "Town Square Ada")
	eve.enter("name", hostile)
	ada.sees("#log", hostile+" arrived in Town Square.")
	ada.key(input.DispatchKeyEventTypeKeyDown, "ArrowUp")
	eve.sees(".place", "Hilltop Ada")
	eve.do(chromedp.Tap(".place:nth-child(4)"))
	ada.sees("#log", hostile+" walked to Dark Forest.")
	ada.sees(".place", "Dark Forest "+hostile)
	ada.do(chromedp.Click(".place:nth-child(9)"))
	ada.sees("#notice", "no exit leads from Hilltop to Graveyard")
	ada.looksRight("mud")
	eve.looksRight("mud-phone")

	var want []string
	for place := range proto.Place(9) {
		want = append(want, place.String())
	}
	if got := eval[[]string](ada, `[...document.querySelectorAll(".place > b")].map((b) => b.innerText)`); !slices.Equal(got, want) {
		t.Errorf("the map has %q, want %q", got, want)
	}
	// A hidden tab has no timers to rely on.
	eval[bool](ada, `for (let id = setTimeout(() => {}); id; id--) clearTimeout(id);
		WebSocket.prototype.send = (frame) => window.keptAlive ||= frame[2] == 5; true`)
	ada.await("window.keptAlive")
	eve.do(chromedp.Click("#leave"))
	ada.sees("#log", hostile+" left.")
}

func testTheEntranceSaysWhyItRefuses(browser context.Context, t *testing.T) {
	s := newSite(t, server.Config{MaxPlayers: 1, Authenticate: func(_ context.Context, join proto.Join) error {
		if join.Token != "sesame" {
			return errors.New("<img src=x> is no token")
		}
		return nil
	}})
	ada := open(browser, t, s.url)
	ada.sees("#entrance", "This server needs a token")
	ada.enter("name", strings.Repeat("a", 33))
	ada.await("document.activeElement.validationMessage.includes('1 to 32 characters')")
	ada.enter("name", strings.Repeat("🦊", 32))
	ada.sees("#notice", "did not let you in. The server says: <img src=x> is no token.")
	ada.looksRight("denied")
	ada.enter("token", "sesame")
	ada.sees("#scores", "🦊")
	ada.await("!location.href.includes('sesame') && !notice.innerText")

	eve := open(browser, t, s.url)
	eve.enter("name", "Eve")
	eve.enter("token", "sesame")
	eve.sees("#notice", "no free seat")
	eve.isIn("refused")
}

func testMotionIsSmooth(browser context.Context, t *testing.T) {
	p := open(browser, t, newSite(t, server.Config{}).url)
	for _, problem := range eval[[]string](p, string(must(os.ReadFile("testdata/motion.js"))(t))) {
		t.Error(problem)
	}
}
