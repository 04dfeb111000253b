using System;
using System.Globalization;
using System.Threading;

static class Client
{
    static void Main()
    {
        Thread.CurrentThread.CurrentCulture = new CultureInfo("de-DE"); // which writes 0,75
#if UNITY_2019_3_OR_NEWER
        UnityEngine.Engine.RunOneFrame();
#else
        Arena.Frame();
#endif
        Console.WriteLine(FormattableString.Invariant($"active={Arena.Active} {Arena.Addr} {Arena.Index} {Arena.Bots} {Arena.InputRate}").ToLower());
        Arena.Waiting();
        Arena.Joined("café\n7 finished", 1);
        Arena.Input(12, 1);
        Arena.Ticked(9007199254740993, 12, 0.75, 1);
        Arena.Ticked(ack: 0);
        Arena.Ticked();
        Arena.Record("login", 41.25);
        Arena.Count("kills");
        Arena.Fail(new string('€', 50000));
        Arena.Refused("full");
        Arena.Finished(1);
    }
}
