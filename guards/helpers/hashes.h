/* Hashes. */

// helper: aot_is_plain_key
/* True for a key that a Hash hashes and compares without calling Ruby. */
AOT_INLINE int
aot_is_plain_key(mrb_value key)
{
  return mrb_symbol_p(key) || mrb_fixnum_p(key) || mrb_string_p(key);
}

// helper: aot_is_same_immediate
/* For a Symbol or a small Integer. */
AOT_INLINE int
aot_is_same_immediate(mrb_value a, mrb_value b)
{
#ifdef MRB_WORD_BOXING
  return a.w == b.w;
#else
  return mrb_symbol_p(a) ? mrb_symbol_p(b) && mrb_symbol(a) == mrb_symbol(b)
                         : mrb_integer_p(b) && mrb_integer(a) == mrb_integer(b);
#endif
}

// helper: aot_scan
/* Searches a Hash without an index, as the VM does, for a plain key. */
AOT_INLINE aot_entry *
aot_scan(const struct RHash *h, mrb_value key)
{
  aot_entry *entry = aot_hash_entries(h);
  aot_text text = mrb_string_p(key) ? aot_text_of(key) : aot_literal(NULL, 0);
  for (uint32_t left = h->size; left; entry++) {
    if (mrb_string_p(key) ? mrb_string_p(entry->key) && aot_text_equal(text, aot_text_of(entry->key))
                          : aot_is_same_immediate(key, entry->key))
      return entry;
    left -= !mrb_undef_p(entry->key);
  }
  return NULL;
}

// helper: aot_hash_find
/* The value for a plain key, or undef. */
AOT_CALLED mrb_value
aot_hash_find(aot_state *S, mrb_value hash, mrb_value key)
{
  if (mrb_hash_ptr(hash)->flags & MRB_HASH_HT) return mrb_hash_fetch(S->mrb, hash, key, mrb_undef_value());
  const aot_entry *entry = aot_scan(mrb_hash_ptr(hash), key);
  return entry ? entry->value : mrb_undef_value();
}

// helper: aot_hash_at
AOT_INLINE int
aot_hash_at(aot_state *S, mrb_value hash, mrb_value key, mrb_value *found)
{
  if (!aot_is_plain_key(key)) return 0;
  *found = aot_hash_find(S, hash, key);
  if (AOT_LIKELY(!mrb_undef_p(*found))) return 1;
  if (MRB_RHASH_PROCDEFAULT_P(hash)) return 0;
  *found = MRB_RHASH_DEFAULT_P(hash) ? mrb_hash_get(S->mrb, hash, key) : mrb_nil_value();
  return 1;
}

// helper: aot_hash_column
/* The keys or the values. */
AOT_CALLED mrb_value
aot_hash_column(aot_state *S, mrb_value hash, int of_values)
{
  const struct RHash *h = mrb_hash_ptr(hash);
  mrb_value list = mrb_ary_new_capa(S->mrb, (mrb_int)h->size);
  struct RArray *a = mrb_ary_ptr(list);
  mrb_value *next = ARY_PTR(a), *end = next + h->size;
  for (const aot_entry *entry = aot_hash_entries(h); next < end; entry++) {
    if (AOT_LIKELY(!mrb_undef_p(entry->key))) *next++ = of_values ? entry->value : entry->key;
  }
  ARY_SET_LEN(a, (mrb_int)h->size);
  mrb_write_barrier(S->mrb, (struct RBasic *)a);
  return list;
}

// helper: aot_hash_at_text
AOT_CALLED int
aot_hash_at_text(aot_state *S, mrb_value hash, aot_text text, mrb_value *found)
{
  struct RString key __attribute__((aligned(8)));
  return aot_hash_at(S, hash, aot_lend(S, &key, text), found);
}

// helper: aot_note_odd_key
static int
aot_note_odd_key(mrb_state *mrb, mrb_value key, mrb_value value, void *odd)
{
  (void)mrb, (void)value;
  return *(int *)odd = !aot_is_plain_key(key);
}

// helper: aot_hash_takes
/* True if storing under the key cannot raise or call Ruby. */
AOT_CALLED int
aot_hash_takes(aot_state *S, mrb_value hash, mrb_value key)
{
  struct RHash *h = mrb_hash_ptr(hash);
  if (mrb_frozen_p(h) || !aot_is_plain_key(key)) return 0;
  if (AOT_LIKELY(!aot_hash_may_rehash(h))) return 1;
  int odd = 0;
  mrb_hash_foreach(S->mrb, h, aot_note_odd_key, &odd);
  return !odd;
}
