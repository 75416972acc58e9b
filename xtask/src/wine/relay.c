// Stands where a Windows browser would. It sends its command line to the port in RELAY_PORT, and
// then joins the debugging pipe that it inherited to that connection (relay.rs).
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <winsock2.h>

static HANDLE commands, answers;
static SOCKET peer;

static DWORD WINAPI pass_commands(void *unused) {
    static char bytes[65536];
    DWORD count;
    while (ReadFile(commands, bytes, sizeof bytes, &count, NULL)) {
        send(peer, bytes, count, 0);
    }
    // A browser would end here. This stays, so that only its job can end it.
    return 0;
}

int main(void) {
    const char *line = GetCommandLineA(), *port = getenv("RELAY_PORT");
    const char *pipes = strstr(line, "--remote-debugging-io-pipes=");
    unsigned reads, writes;
    if (!port || !pipes || sscanf(strchr(pipes, '='), "=%u,%u", &reads, &writes) != 2) {
        return 2;
    }
    commands = (HANDLE)(UINT_PTR)reads;
    answers = (HANDLE)(UINT_PTR)writes;

    WSADATA version;
    WSAStartup(MAKEWORD(2, 2), &version);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(atoi(port))};
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    peer = socket(AF_INET, SOCK_STREAM, 0);
    if (connect(peer, (struct sockaddr *)&address, sizeof address) != 0) {
        return 3;
    }
    send(peer, line, strlen(line) + 1, 0);

    CreateThread(NULL, 0, pass_commands, NULL, 0, NULL);
    static char bytes[65536];
    int count;
    DWORD written;
    while ((count = recv(peer, bytes, sizeof bytes, 0)) > 0) {
        WriteFile(answers, bytes, count, &written, NULL);
    }
    return 0;
}
