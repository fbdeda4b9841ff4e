/* Closed-loop echo load on loopback (Linux). Every byte that comes back is compared.
 *
 *   cc -O2 -o load load.c -lssl
 *   load tcp|tls|udp|connect PORT CONNECTIONS BYTES SECONDS
 *
 * It prints round trips a second, then p50 and p99 in microseconds. With `connect`, each round trip has a connection
 * of its own. It spins, which keeps the cost of waking it out of the server's figures. Over TCP the load
 * starts once every connection has been answered, since a busy server takes long to accept thousands.
 */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <time.h>
#include <unistd.h>

enum { LINE = 64, MOST_MICROS = 500000, MOST_EVENTS = 256, PATIENCE_SECONDS = 30 };

typedef struct { int fd; SSL *tls; long sent, received; double started; } Client;

static long size, latencies[MOST_MICROS + 1];
static char *message, *reply;
static int poller, udp, reconnect;
static SSL_CTX *tls_context;
static struct sockaddr_in address;

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + t.tv_nsec / 1e9;
}

static void fail(const char *what) {
  fprintf(stderr, "load: %s\n", what);
  exit(1);
}

static void open_client(Client *c) {
  int one = 1;
  c->fd = socket(AF_INET, udp ? SOCK_DGRAM : SOCK_STREAM, 0);
  if (connect(c->fd, (struct sockaddr *)&address, sizeof address)) fail(strerror(errno));
  if (!udp) setsockopt(c->fd, IPPROTO_TCP, TCP_NODELAY, &one, sizeof one);
  if (tls_context) {
    c->tls = SSL_new(tls_context);
    SSL_set_fd(c->tls, c->fd);
    SSL_set_read_ahead(c->tls, 1);
    if (SSL_connect(c->tls) != 1) fail("the TLS handshake failed");
    fcntl(c->fd, F_SETFL, O_NONBLOCK);
  }
  epoll_ctl(poller, EPOLL_CTL_ADD, c->fd, &(struct epoll_event){EPOLLIN, {.ptr = c}});
}

/* Turns the result of a send or a receive into a count, which is 0 if the call would have blocked. */
static long count_of(Client *c, long result) {
  if (result > 0) return result;
  int error = c->tls ? SSL_get_error(c->tls, result) : 0;
  int again = c->tls ? error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE : result < 0 && errno == EAGAIN;
  if (!again) fail("the server closed a connection");
  return 0;
}

static void send_more(Client *c) {
  char *from = message + c->sent;
  long left = size - c->sent;
  c->sent += count_of(c, c->tls ? SSL_write(c->tls, from, left) : send(c->fd, from, left, MSG_DONTWAIT | MSG_NOSIGNAL));
}

static void receive_more(Client *c) {
  do {
    long left = size - c->received;
    long n = count_of(c, c->tls ? SSL_read(c->tls, reply, left) : recv(c->fd, reply, left, MSG_DONTWAIT));
    if (memcmp(reply, message + c->received, n)) fail("the echo differs from what was sent");
    if (!n) return;
    c->received += n;
  } while (c->tls && c->received < size && SSL_has_pending(c->tls));
}

static void begin(Client *c) {
  c->sent = c->received = 0;
  c->started = now();
  if (reconnect) {
    close(c->fd);
    open_client(c);
  }
  send_more(c);
}

/* Serves the clients that are ready, and counts the round trips that end. With `repeat`, each is followed by the next. */
static int turn(int repeat) {
  struct epoll_event events[MOST_EVENTS];
  int trips = 0, ready = epoll_wait(poller, events, MOST_EVENTS, 0);
  for (int i = 0; i < ready; i++) {
    Client *c = events[i].data.ptr;
    receive_more(c);
    if (c->received == size) {
      trips++;
      if (!repeat) continue;
      long micros = (now() - c->started) * 1e6;
      latencies[micros < MOST_MICROS ? micros : MOST_MICROS]++;
      begin(c);
    } else if (c->sent < size) {
      send_more(c);
    }
  }
  return trips;
}

/* Starts every client, and returns after as many round trips as there are clients. */
static void lead_in(Client *clients, int count, int repeat) {
  double patience = now() + PATIENCE_SECONDS;
  for (Client *c = clients; c < clients + count; c++) begin(c);
  for (int trips = 0; trips < count; trips += turn(repeat))
    if (now() > patience) fail("a connection got no answer");
}

static long percentile(long total, double share) {
  long micros = 0;
  for (long seen = latencies[0]; seen < total * share;) seen += latencies[++micros];
  return micros;
}

int main(int argc, char **argv) {
  if (argc != 6) fail("usage: load tcp|tls|udp|connect PORT CONNECTIONS BYTES SECONDS");
  udp = !strcmp(argv[1], "udp");
  reconnect = !strcmp(argv[1], "connect");
  if (!strcmp(argv[1], "tls")) tls_context = SSL_CTX_new(TLS_client_method());
  address = (struct sockaddr_in){AF_INET, htons(atoi(argv[2])), {htonl(INADDR_LOOPBACK)}};
  int count = atoi(argv[3]);
  size = atol(argv[4]);
  poller = epoll_create1(0);
  message = malloc(size);
  reply = malloc(size);
  /* Lines of 64 bytes, so that a line-based server can be loaded too. */
  for (long i = 0; i < size; i++) message[i] = i % LINE == LINE - 1 ? '\n' : 'a' + rand() % 26;

  Client *clients = calloc(count, sizeof *clients);
  for (Client *c = clients; c < clients + count; c++) open_client(c);

  /* A datagram may be lost, so not every client can be waited for. */
  if (!udp) lead_in(clients, count, 0);
  /* Until replies flow, the time goes into sending alone. */
  lead_in(clients, count, 1);

  long trips = 0;
  memset(latencies, 0, sizeof latencies);
  double start = now(), end = start + atof(argv[5]);
  /* A cold server may need longer for its next answer. */
  while (now() < (trips ? end : end + PATIENCE_SECONDS)) trips += turn(1);
  if (!trips) fail("no round trip completed");
  printf("%.0f %ld %ld\n", trips / (now() - start), percentile(trips, 0.5), percentile(trips, 0.99));
}
