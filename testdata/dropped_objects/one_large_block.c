
/* A heap with room for one block of 200,000 bytes or more. */
void *__libc_realloc(void *block, size_t size);
void __libc_free(void *block);

static void *large_block;

void *
realloc(void *block, size_t size)
{
  int is_large = size >= 200000;
  if (is_large && large_block && large_block != block) return NULL;
  if (block && block == large_block) large_block = NULL;
  block = __libc_realloc(block, size);
  if (is_large) large_block = block;
  return block;
}

void
free(void *block)
{
  if (block == large_block) large_block = NULL;
  __libc_free(block);
}
