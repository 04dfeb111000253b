// A server on the real libenet, for tests and the benchmark. It listens on loopback.
//
//   server PORT MODE
//
// In the mode "game" it sends each peer a state 20 times a second: the tick and the peer's last input, each
// in 32 little-endian bits, and padding. States go reliably unless the last input did not.
// In the other modes it sends each message back on its channel, with the packet flags in its first byte.
// "compress" and "checksum" turn those on.
//
// In any mode, the message "kick" gets a disconnect with the data 42, and "bye" is printed.
// It prints its port, and then a line for each peer that comes or goes.
#include <enet/enet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_PEERS = 2048, MAX_CHANNELS = 4, FRAME_MS = 10, FRAMES_PER_TICK = 5, STATE_SIZE = 200, TIMEOUT_MS = 60000 };

static struct {
  unsigned char input[4];
  enet_uint32 flags;
} players[MAX_PEERS];

static void handle(ENetEvent *event, int game) {
  ENetPeer *peer = event->peer;
  ENetPacket *packet = event->packet;
  int id = peer->incomingPeerID;
  if (event->type == ENET_EVENT_TYPE_CONNECT) {
    memset(players[id].input, 0, 4);
    players[id].flags = ENET_PACKET_FLAG_RELIABLE;
    enet_peer_timeout(peer, 0, TIMEOUT_MS, TIMEOUT_MS); // a busy machine is no reason to drop a peer
    printf("connect data=%u channels=%zu\n", event->data, peer->channelCount);
    return;
  }
  if (event->type == ENET_EVENT_TYPE_DISCONNECT) {
    printf("disconnect\n");
    return;
  }
  if (packet->dataLength == 4 && memcmp(packet->data, "kick", 4) == 0) {
    enet_peer_disconnect(peer, 42);
  } else if (packet->dataLength == 3 && memcmp(packet->data, "bye", 3) == 0) {
    printf("bye\n");
  } else if (game && packet->dataLength >= 4) {
    memcpy(players[id].input, packet->data, 4);
    players[id].flags = packet->flags & ENET_PACKET_FLAG_RELIABLE;
  } else if (!game && packet->dataLength > 0) {
    enet_peer_send(peer, event->channelID, enet_packet_create(packet->data, packet->dataLength, packet->data[0]));
  }
  enet_packet_destroy(packet);
}

static void send_states(ENetHost *host, enet_uint32 tick) {
  unsigned char state[STATE_SIZE] = {tick, tick >> 8, tick >> 16, tick >> 24};
  for (size_t id = 0; id < host->peerCount; id++) {
    if (host->peers[id].state == ENET_PEER_STATE_CONNECTED) {
      memcpy(state + 4, players[id].input, 4);
      enet_peer_send(&host->peers[id], 0, enet_packet_create(state, sizeof state, players[id].flags));
    }
  }
  enet_host_flush(host);
}

int main(int argc, char **argv) {
  if (argc != 3 || enet_initialize() != 0) return 2;
  const char *mode = argv[2];
  int game = strcmp(mode, "game") == 0;
  ENetAddress address = {.port = atoi(argv[1])};
  enet_address_set_host_ip(&address, "127.0.0.1");
  ENetHost *host = enet_host_create(&address, game ? MAX_PEERS : 8, MAX_CHANNELS, 0, 0);
  if (host == NULL) return 1;
  enet_socket_set_option(host->socket, ENET_SOCKOPT_RCVBUF, 8 << 20);
  if (strcmp(mode, "compress") == 0) enet_host_compress_with_range_coder(host);
  if (strcmp(mode, "checksum") == 0) host->checksum = enet_crc32;
  setvbuf(stdout, NULL, _IOLBF, 0);
  printf("%d\n", host->address.port);

  ENetEvent event;
  while (!game) {
    if (enet_host_service(host, &event, 1) > 0) handle(&event, game);
  }
  for (enet_uint32 frame = 1, start = enet_time_get();; frame++) {
    int early = (int)(start + frame * FRAME_MS - enet_time_get());
    if (early > 0) usleep(1000 * early);
    while (enet_host_service(host, &event, 0) > 0) handle(&event, game);
    if (frame % FRAMES_PER_TICK == 0) send_states(host, frame / FRAMES_PER_TICK);
  }
}
