
/* A String of 70,000 + 10 N bytes lets N allocations pass, and fails the next one and its retry;
   with five more, two. One of 88,880 bytes ends that. */
void *__libc_realloc(void *block, size_t size);

void *
realloc(void *block, size_t size)
{
  static long left, failing;
  if (size >= 70000 && size < 88880) left = (long)(size - 70000) / 10, failing = size % 10 < 5 ? 2 : 4;
  else if (size >= 88880 && size < 88890) failing = 0;
  else if (failing && left-- <= 0) return failing--, NULL;
  return __libc_realloc(block, size);
}
