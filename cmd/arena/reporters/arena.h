// arena.h tells arena, the load tester, what this client sees. Unless arena started the client, it does nothing.
// It needs C++17, and text is UTF-8. No call blocks or throws. If one process plays several bots, pass bot: from 0 to bots - 1.
#pragma once
#include <cstdlib>
#include <locale>
#include <optional>
#include <sstream>
#include <string>
#ifdef _WIN32
#include <winsock2.h>
#ifdef _MSC_VER
#pragma comment(lib, "ws2_32.lib")
#endif
#else
#include <arpa/inet.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#endif

namespace arena {
template <class T> T setting(const char* name, T unset, const char* prefix = "") {
#ifdef _MSC_VER
#pragma warning(suppress : 4996)
#endif
  const char* text = std::getenv(name);
  std::istringstream in(text ? text : "");
  in.imbue(std::locale::classic());
  T value{};
  return in.ignore(std::string(prefix).size()) >> value ? value : unset;
}

inline const unsigned short eventsPort = setting<unsigned short>("ARENA_EVENTS", 0, "127.0.0.1:");
inline const bool active = eventsPort != 0;
inline const std::string addr = setting<std::string>("ARENA_ADDR", "");  // the server to connect to
inline const int index = setting("ARENA_INDEX", 0);                      // the first bot's number in the run
inline const int bots = setting("ARENA_COUNT", 1);                       // how many bots to play
inline const double inputRate = setting("ARENA_INPUT_RATE", 20.0);       // inputs a second from each

inline void sendLine(std::string line) {
  static const auto udp = [] {
    unsigned long nonBlocking = 1;
#ifdef _WIN32
    WSADATA winsock;
    WSAStartup(MAKEWORD(2, 2), &winsock);
    SOCKET s = socket(AF_INET, SOCK_DGRAM, 0);
    ioctlsocket(s, FIONBIO, &nonBlocking);
#else
    int s = socket(AF_INET, SOCK_DGRAM, 0);
    ioctl(s, FIONBIO, &nonBlocking);
#endif
    return s;
  }();
  sockaddr_in to{};
  to.sin_family = AF_INET;
  to.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  to.sin_port = htons(eventsPort);
  for (char& c : line) c = c == '\n' ? ' ' : c;
  size_t size = line.size() < 2000 ? line.size() : 2000;
  while (size > 0 && (line[size] & 0xC0) == 0x80) size--;  // cut between two characters
  sendto(udp, line.data(), static_cast<int>(size), 0, reinterpret_cast<sockaddr*>(&to), sizeof to);
}

template <class T> struct Field { const char* key; std::optional<T> value; };
template <class T> std::ostream& operator<<(std::ostream& out, const Field<T>& f) { return f.value ? out << f.key << *f.value : out; }

template <class... Parts> void report(int bot, const Parts&... parts) {
  if (!active) return;
  std::ostringstream line;
  line.imbue(std::locale::classic());
  ((line << index + bot << ' ') << ... << parts);
  sendLine(line.str());
}

// Call frame once a frame, before the network is read.
inline void frame() { if (active) sendLine("frame"); }
inline void joined(const std::string& room, int bot = 0) { report(bot, "joined ", room); }
inline void waiting(int bot = 0) { report(bot, "waiting"); }
inline void input(long long seq, int bot = 0) { report(bot, "input ", seq); }
inline void finished(int bot = 0) { report(bot, "finished"); }
inline void refused(const std::string& reason, int bot = 0) { report(bot, "refused ", reason); }
inline void fail(const std::string& text, int bot = 0) { report(bot, "fail ", text); }
inline void record(const std::string& name, double ms, int bot = 0) { report(bot, "record ", name, ' ', ms); }
inline void count(const std::string& name, long long n = 1, int bot = 0) { report(bot, "count ", name, ' ', n); }

// Call ticked for every state that arrives. ack is the seq of the newest input that the server has applied.
inline void ticked(std::optional<long long> tick = {}, std::optional<long long> ack = {}, std::optional<double> tickMs = {}, int bot = 0) {
  report(bot, "ticked", Field<long long>{" tick=", tick}, Field<long long>{" ack=", ack}, Field<double>{" tickMs=", tickMs});
}
}  // namespace arena
