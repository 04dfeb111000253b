// Arena.cs tells arena, the load tester, what this client sees. Unless arena started the client, it does nothing.
// No call blocks or throws. If one process plays several bots, pass bot: from 0 to Bots - 1.
#pragma warning disable 1691, 8600, 8601, 8603, 8604 // nullable checks: older Unity compilers lack the syntax that they ask for
using System;
using System.Globalization;
using System.Net;
using System.Net.Sockets;
using System.Text;

public static class Arena
{
    static readonly Socket socket = Open(Environment.GetEnvironmentVariable("ARENA_EVENTS"));

    public static readonly bool Active = socket != null;
    public static readonly string Addr = Environment.GetEnvironmentVariable("ARENA_ADDR"); // the server to connect to
    public static readonly int Index = (int)Setting("ARENA_INDEX", 0);                     // the first bot's number in the run
    public static readonly int Bots = (int)Setting("ARENA_COUNT", 1);                      // how many bots to play
    public static readonly double InputRate = Setting("ARENA_INPUT_RATE", 20);             // inputs a second from each

    // Call this once a frame, before the network is read. In Unity this file does it for you.
    public static void Frame() { if (Active) Send("frame"); }

    public static void Joined(string room, int bot = 0) { if (Active) Report(bot, $"joined {room}"); }
    public static void Waiting(int bot = 0) { if (Active) Report(bot, $"waiting"); }
    public static void Input(long seq, int bot = 0) { if (Active) Report(bot, $"input {seq}"); }
    public static void Finished(int bot = 0) { if (Active) Report(bot, $"finished"); }
    public static void Refused(string reason, int bot = 0) { if (Active) Report(bot, $"refused {reason}"); }
    public static void Fail(string text, int bot = 0) { if (Active) Report(bot, $"fail {text}"); }
    public static void Record(string name, double ms, int bot = 0) { if (Active) Report(bot, $"record {name} {ms}"); }
    public static void Count(string name, long n = 1, int bot = 0) { if (Active) Report(bot, $"count {name} {n}"); }

    // Call this for every state that arrives. ack is the seq of the newest input that the server has applied.
    public static void Ticked(long? tick = null, long? ack = null, double? tickMs = null, int bot = 0)
    {
        if (Active) Report(bot, $"ticked{Key("tick", tick)}{tick}{Key("ack", ack)}{ack}{Key("tickMs", tickMs)}{tickMs}");
    }

    static string Key(string name, double? value) => value == null ? "" : " " + name + "=";

    static void Report(int bot, FormattableString what)
    {
        string line = (Index + bot) + " " + FormattableString.Invariant(what).Replace('\n', ' ');
        Send(line.Length > 2000 ? line.Substring(0, 2000) : line);
    }

    static void Send(string line)
    {
        try { socket.Send(Encoding.UTF8.GetBytes(line)); } catch (Exception) { /* arena has gone */ }
    }

    static Socket Open(string events)
    {
        if (string.IsNullOrEmpty(events)) return null;
        try
        {
            var udp = new Socket(AddressFamily.InterNetwork, SocketType.Dgram, ProtocolType.Udp) { Blocking = false };
            udp.Connect(new IPEndPoint(IPAddress.Loopback, int.Parse(events.Split(':')[1])));
            return udp;
        }
        catch (Exception) { return null; }
    }

    static double Setting(string name, double unset)
    {
        double value;
        string text = Environment.GetEnvironmentVariable(name);
        return double.TryParse(text, NumberStyles.Float, CultureInfo.InvariantCulture, out value) ? value : unset;
    }

#if UNITY_2019_3_OR_NEWER
    // Netcode for GameObjects and Mirror read the network in Unity's EarlyUpdate, so Frame goes first in that phase.
    [UnityEngine.RuntimeInitializeOnLoadMethod(UnityEngine.RuntimeInitializeLoadType.AfterSceneLoad)]
    static void ReportFrames()
    {
        if (!Active) return;
        var loop = UnityEngine.LowLevel.PlayerLoop.GetCurrentPlayerLoop();
        int early = Array.FindIndex(loop.subSystemList, phase => phase.type == typeof(UnityEngine.PlayerLoop.EarlyUpdate));
        var steps = new System.Collections.Generic.List<UnityEngine.LowLevel.PlayerLoopSystem>(loop.subSystemList[early].subSystemList);
        steps.Insert(0, new UnityEngine.LowLevel.PlayerLoopSystem { type = typeof(Arena), updateDelegate = Frame });
        loop.subSystemList[early].subSystemList = steps.ToArray();
        UnityEngine.LowLevel.PlayerLoop.SetPlayerLoop(loop);
    }
#endif
}
