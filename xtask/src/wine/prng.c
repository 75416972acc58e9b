/* Stands in for bcryptprimitives.dll, which Wine 8 lacks. */

/* RtlGenRandom */
extern unsigned char SystemFunction036(void *buffer, unsigned long length);

__declspec(dllexport) int ProcessPrng(void *buffer, unsigned long long length) {
    return SystemFunction036(buffer, length);
}
