// The names that Arena.cs uses in Unity, as Unity's scripting reference gives them, and just enough of an engine to call them.
using System;
using System.Reflection;

namespace UnityEngine
{
    public enum RuntimeInitializeLoadType { AfterSceneLoad }

    public class RuntimeInitializeOnLoadMethodAttribute : Attribute
    {
        public RuntimeInitializeOnLoadMethodAttribute(RuntimeInitializeLoadType loadType) { }
    }

    static class Engine
    {
        public static void RunOneFrame()
        {
            foreach (var method in typeof(Arena).GetMethods(BindingFlags.Static | BindingFlags.NonPublic))
                if (method.IsDefined(typeof(RuntimeInitializeOnLoadMethodAttribute), false)) method.Invoke(null, null);
            foreach (var phase in LowLevel.PlayerLoop.GetCurrentPlayerLoop().subSystemList)
                foreach (var step in phase.subSystemList) step.updateDelegate();
        }
    }
}

namespace UnityEngine.PlayerLoop
{
    public struct EarlyUpdate { }
}

namespace UnityEngine.LowLevel
{
    public struct PlayerLoopSystem
    {
        public delegate void UpdateFunction();
        public Type type;
        public PlayerLoopSystem[] subSystemList;
        public UpdateFunction updateDelegate;
    }

    public static class PlayerLoop
    {
        static PlayerLoopSystem current = new PlayerLoopSystem
        {
            subSystemList = new[] { new PlayerLoopSystem { type = typeof(UnityEngine.PlayerLoop.EarlyUpdate), subSystemList = new PlayerLoopSystem[0] } },
        };

        public static PlayerLoopSystem GetCurrentPlayerLoop() => new PlayerLoopSystem { subSystemList = (PlayerLoopSystem[])current.subSystemList.Clone() };
        public static void SetPlayerLoop(PlayerLoopSystem loop) => current = loop;
    }
}
