package web_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server"
	"github.com/arena/arena/server/game"
)

func testOwnScoreAndHintStayInView(browser context.Context, t *testing.T) {
	const room = "friday-evening-tournament-for-the-whole-co"
	s := newSite(t, server.Config{})
	for i := range 12 {
		s.addPlayer(room, fmt.Sprint("bot-", i))
		s.addPlayer("mud/a", fmt.Sprint("bot-", i))
	}
	inViewAtEachSize := func(p tab, name string, selectors ...string) {
		t.Helper()
		for _, size := range [][2]int64{{390, 720}, {375, 553}, {720, 390}, {1000, 500}} {
			p.do(chromedp.EmulateViewport(size[0], size[1], chromedp.EmulateTouch))
			for _, selector := range selectors {
				p.seesOnScreen(selector)
			}
			p.looksRight(fmt.Sprintf("%s-%dx%d", name, size[0], size[1]))
		}
	}
	ada := join(browser, s, room, "Ada")
	ada.sees("#scores", "bot-11")
	ada.await(showsCoins)
	inViewAtEachSize(ada, "coins", "#field", "#scores .me", "#coins .hint")

	ada.do(chromedp.EmulateViewport(375, 553, chromedp.EmulateTouch))
	ada.await(`((logo, name) => logo.scrollWidth <= logo.clientWidth && name.scrollHeight <= name.clientHeight + 1
		&& name.scrollWidth <= name.clientWidth && logo.getBoundingClientRect().right <= name.getBoundingClientRect().left
	)(document.querySelector("h1"), document.getElementById("room-name"))`)

	ada.do(chromedp.Navigate(s.url + "?room=mud/a"))
	ada.enter("name", "Ada")
	ada.sees("#map", "more")
	inViewAtEachSize(ada, "mud", "#map", "#mud .hint")
}

func testASecondFingerDoesNotEndADrag(browser context.Context, t *testing.T) {
	s := newSite(t, server.Config{})
	ada := join(browser, s, "", "Ada").onDarkPhone()
	ada.seesOnScreen("#field")
	eval[bool](ada, `window.pressed = [];
		const send = WebSocket.prototype.send;
		WebSocket.prototype.send = function (frame) { if (frame[2] == 2) pressed.push(frame[7]); send.call(this, frame); }; true`)
	thumb := &input.TouchPoint{ID: new(1.0), X: 150, Y: 200}
	ada.touch(input.DispatchTouchEventTypeTouchStart, thumb)
	thumb.X += 60
	ada.touch(input.DispatchTouchEventTypeTouchMove, thumb)
	for _, tap := range []*input.TouchPoint{{ID: new(2.0), X: 60, Y: 300}, {ID: new(3.0), X: 60, Y: 600}} { // on the field, and below it
		ada.touch(input.DispatchTouchEventTypeTouchStart, thumb, tap)
		ada.touch(input.DispatchTouchEventTypeTouchEnd, tap)
	}
	awaitHeadings(t, s, [2]int{1, 0})
	thumb.X, thumb.Y = 150, 260
	ada.touch(input.DispatchTouchEventTypeTouchMove, thumb)
	awaitHeadings(t, s, [2]int{0, 1})
	ada.touch(input.DispatchTouchEventTypeTouchEnd)
	ada.await("pressed.join() == %s", fmt.Sprintf("%d,%d,0", proto.Right, proto.Down))
}

// firstWins is a match game of one step, which player 1 wins.
type firstWins struct{}

func (firstWins) Step(events []game.Event, out *game.Output) {
	for _, e := range events {
		if e.Kind == game.Joined {
			out.Players = append(out.Players, proto.Player{ID: e.Player})
		}
	}
	out.Players[0].Score, out.Over = 1, true
}

func testPlayersCanBeToldApart(browser context.Context, t *testing.T) {
	quick := game.Definition{Name: "quick", Match: true, Width: 1000, Height: 1000, New: func(game.Setup) game.Game { return firstWins{} }}
	s := newSite(t, server.Config{Games: append(server.BuiltinGames(), quick)})
	long := strings.Repeat("W", 31)
	names := []string{"Ann", "\u200b", "Bo", long + "1", long + "2", "Ann #1"}
	ann := open(browser, t, s.url).onDarkPhone()
	ann.enter("name", "\u200b\u3164")
	ann.await("document.activeElement.validationMessage.includes('others can see')")

	for _, place := range []struct{ room, list string }{{"red", "#scores"}, {"quick/a", "#members"}} {
		host := s.addPlayer(place.room, names[0])
		for _, name := range names[1:] {
			s.addPlayer(place.room, name)
		}
		ann.do(chromedp.Navigate(s.url + "?room=" + place.room))
		ann.enter("name", "Ann\u200b")
		for _, label := range []string{"Ann #1", "Player #2", "1 #4", "2 #5", "Ann #1 #6", "#7 you"} {
			ann.sees(place.list, label)
		}
		ann.await("document.querySelectorAll(%s).length == 6", place.list+" .tag")
		ann.looksRight("names-" + place.list[1:])
		must(host.Write(proto.Start{}.Append(nil)))(t)
	}
	ann.sees("#winner", "Ann #1 wins")
	ann.looksRight("names-results")

	s.addPlayer("mud/a", "ann")
	ann.do(chromedp.Navigate(s.url + "?room=mud/a"))
	ann.enter("name", "Ann")
	ann.sees("#map", "Ann #2 ann #1")
	s.addPlayer("mud/a", " ")
	ann.sees("#log", "Player #3 arrived")
}
