/* The start-up code that Rust's standard library expects of Microsoft's C runtime. */

typedef void (*TlsCallback)(void *module, unsigned long reason, void *reserved);

extern int main(int argc, char **argv);
extern void exit(int code);

int _fltused;
void *type_info_vftable;

/* The linker sorts sections by name, so these pairs enclose the thread-local data and callbacks. */
__attribute__((section(".tls"))) char _tls_start;
__attribute__((section(".tls$ZZZ"))) char _tls_end;
__attribute__((section(".CRT$XLA"))) const TlsCallback __xl_a = 0;
__attribute__((section(".CRT$XLZ"))) const TlsCallback __xl_z = 0;
unsigned long _tls_index;

const struct {
    void *start, *end, *index;
    const void *callbacks;
    unsigned zero_fill, characteristics;
} _tls_used = {&_tls_start, &_tls_end, &_tls_index, &__xl_a + 1, 0, 0};

/* Rust reads its arguments from the system. */
void mainCRTStartup(void) { exit(main(0, 0)); }
