/* Hashes. */

// helper: aot_is_plain_key
/* True for a key that a Hash hashes and compares without calling Ruby. */
AOT_INLINE int
aot_is_plain_key(mrb_value key)
{
  return mrb_symbol_p(key) || mrb_fixnum_p(key) || mrb_string_p(key);
}

// helper: aot_is_same_immediate
/* For a Symbol, a small Integer, nil, true or false. */
AOT_INLINE int
aot_is_same_immediate(mrb_value a, mrb_value b)
{
#ifdef MRB_WORD_BOXING
  return a.w == b.w;
#else
  if (mrb_symbol_p(a)) return mrb_symbol_p(b) && mrb_symbol(a) == mrb_symbol(b);
  if (AOT_LIKELY(mrb_integer_p(a))) return mrb_integer_p(b) && mrb_integer(a) == mrb_integer(b);
  return mrb_type(a) == mrb_type(b) && mrb_nil_p(a) == mrb_nil_p(b);
#endif
}

// helper: aot_is_same_text
AOT_INLINE int
aot_is_same_text(aot_text text, mrb_value other)
{
  return mrb_string_p(other) && aot_text_equal(text, aot_text_of(other));
}

// helper: aot_scan
/* Searches a Hash without an index, as the VM does, for a plain key. */
AOT_INLINE aot_entry *
aot_scan(const struct RHash *h, mrb_value key)
{
  aot_entry *entry = aot_hash_entries(h);
  if (mrb_string_p(key)) {
    aot_text text = aot_text_of(key);
    for (uint32_t left = h->size; left; left -= !mrb_undef_p(entry->key), entry++) {
      if (aot_is_same_text(text, entry->key)) return entry;
    }
    return NULL;
  }
  for (uint32_t left = h->size; left; left -= !mrb_undef_p(entry->key), entry++) {
    if (aot_is_same_immediate(key, entry->key)) return entry;
  }
  return NULL;
}

// helper: aot_probe
/* Takes the first few steps of the VM's search for a plain key. NULL says only that the VM must look, so a wrong code
   costs only time. A long String is not worth hashing twice. */
AOT_INLINE aot_entry *
aot_probe(aot_state *S, const struct RHash *h, mrb_value key)
{
  enum { PROBES = 4, LONGEST_TEXT = 16 };
  int is_text = mrb_string_p(key);
  if (is_text && RSTRING_LEN(key) > LONGEST_TEXT) return NULL;
  uint32_t position = aot_mix(is_text ? mrb_str_hash(S->mrb, key) : (uint32_t)mrb_fixnum(key), mrbaot_hash_mix);
  uint32_t mask = ((uint32_t)1 << aot_bucket_bits(h)) - 1;
  for (uint32_t step = 1; step <= PROBES; position += step++) {
    uint32_t index = aot_bucket(h, position & mask);
    /* Also where one was deleted: there some VMs store a second copy of a key. */
    if (index >= aot_entries_used(h)) return NULL;
    aot_entry *entry = aot_hash_entries(h) + index;
    if (is_text ? aot_is_same_text(aot_text_of(key), entry->key) : aot_is_same_immediate(key, entry->key)) return entry;
  }
  return NULL;
}

// helper: aot_hash_entry
/* The entry of a plain key. In a Hash with an index, NULL says only that the VM must look. */
AOT_INLINE aot_entry *
aot_hash_entry(aot_state *S, const struct RHash *h, mrb_value key)
{
  if (!(h->flags & MRB_HASH_HT)) return aot_scan(h, key);
  /* The VM's own search will do, except for nil, whose `eql?` it would call. */
  if (AOT_SAVES_FLASH) return mrb_nil_p(key) ? aot_probe(S, h, mrb_nil_value()) : NULL;
  return aot_probe(S, h, key);
}

// helper: aot_hash_find
/* The value for a plain key, or undef. */
AOT_CALLED mrb_value
aot_hash_find(aot_state *S, mrb_value hash, mrb_value key)
{
  const struct RHash *h = mrb_hash_ptr(hash);
  const aot_entry *entry = aot_hash_entry(S, h, key);
  if (entry) return entry->value;
  return h->flags & MRB_HASH_HT ? mrb_hash_fetch(S->mrb, hash, key, mrb_undef_value()) : mrb_undef_value();
}

// helper: aot_hash_default
/* What a Hash gives for a key that it lacks, or undef if a Proc says that. */
AOT_CALLED mrb_value
aot_hash_default(aot_state *S, mrb_value hash)
{
  if (!MRB_RHASH_DEFAULT_P(hash)) return mrb_nil_value();
  if (MRB_RHASH_PROCDEFAULT_P(hash)) return mrb_undef_value();
  if (!S->default_name) S->default_name = mrb_intern_check_cstr(S->mrb, "ifnone");
  return mrb_iv_get(S->mrb, hash, S->default_name);
}

// helper: aot_hash_at
AOT_INLINE int
aot_hash_at(aot_state *S, mrb_value hash, mrb_value key, mrb_value *found)
{
  if (AOT_RARE(!aot_is_plain_key(key))) return aot_special_at(S, hash, key, found);
  *found = aot_hash_find(S, hash, key);
  if (AOT_LIKELY(!mrb_undef_p(*found))) return 1;
  *found = MRB_RHASH_DEFAULT_P(hash) ? aot_hash_default(S, hash) : mrb_nil_value();
  return !mrb_undef_p(*found);
}

// helper: aot_hash_at_or_undef
AOT_INLINE mrb_value
aot_hash_at_or_undef(aot_state *S, mrb_value hash, mrb_value key)
{
  mrb_value found;
  return aot_hash_at(S, hash, key, &found) ? found : mrb_undef_value();
}

// helper: aot_hash_has
AOT_INLINE int
aot_hash_has(aot_state *S, mrb_value hash, mrb_value key, int *has)
{
  if (AOT_LIKELY(aot_is_plain_key(key))) {
    *has = !mrb_undef_p(aot_hash_find(S, hash, key));
    return 1;
  }
  aot_entry *entry = NULL;
  int is_known = aot_special_entry(S, hash, key, &entry);
  *has = entry != NULL;
  return is_known;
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
  aot_write_barrier(S, a);
  return list;
}

// helper: aot_hash_at_text
AOT_CALLED int
aot_hash_at_text(aot_state *S, mrb_value hash, aot_text text, mrb_value *found)
{
  struct RString key __attribute__((aligned(8)));
  return aot_hash_at(S, hash, aot_lend(S, &key, text), found);
}

// helper: aot_has_only_plain_keys
/* True if the VM can hash and compare all the keys without calling Ruby. */
AOT_CALLED int
aot_has_only_plain_keys(const struct RHash *h)
{
  const aot_entry *entry = aot_hash_entries(h);
  for (uint32_t left = h->size; left; entry++) {
    if (mrb_undef_p(entry->key)) continue;
    if (!aot_is_plain_key(entry->key)) return 0;
    left--;
  }
  return 1;
}

// helper: aot_hash_takes
/* True if storing under the key cannot raise or call Ruby. */
AOT_CALLED int
aot_hash_takes(aot_state *S, mrb_value hash, mrb_value key)
{
  const struct RHash *h = mrb_hash_ptr(hash);
  if (mrb_frozen_p(h)) return 0;
  if (AOT_RARE(!aot_is_plain_key(key))) return aot_takes_special(S, hash, key);
  if (AOT_LIKELY(!aot_hash_may_rehash(h))) return 1;
  int is_flat = !(h->flags & MRB_HASH_HT); /* such a Hash only gets an index for a new key */
  return (is_flat && aot_scan(h, key)) || aot_has_only_plain_keys(h);
}

// helper: aot_has_spare_entry aot_flat_used aot_use_flat_entry
/* A Hash without an index keeps its counts in its flags, where the object has no room for them. */
#ifdef MRB_64BIT
#define aot_flat_used(h) ((h)->ea_n_used)
#define aot_has_spare_entry(h) (aot_flat_used(h) < (h)->ea_capa)
#define aot_use_flat_entry(h) ((h)->ea_n_used++)
#else
#define aot_flat_used(h) (((h)->flags & MRB_HASH_AR_EA_N_USED_MASK) >> MRB_HASH_AR_EA_N_USED_SHIFT)
#define aot_has_spare_entry(h) \
  (aot_flat_used(h) < (((h)->flags & MRB_HASH_AR_EA_CAPA_MASK) >> MRB_HASH_AR_EA_CAPA_SHIFT))
#define aot_use_flat_entry(h) ((h)->flags += 1 << MRB_HASH_AR_EA_N_USED_SHIFT)
#endif

// helper: aot_add_flat_entry
/* Adds a new key to a Hash that has no index, and a spare entry. As in the VM, a String key is a frozen copy. */
AOT_INLINE void
aot_add_flat_entry(aot_state *S, mrb_value hash, mrb_value key, mrb_value v)
{
  struct RHash *h = mrb_hash_ptr(hash);
  if (mrb_string_p(key) && !mrb_frozen_p(mrb_str_ptr(key))) key = mrb_obj_freeze(S->mrb, mrb_str_dup(S->mrb, key));
  aot_entry *entry = aot_hash_entries(h) + aot_flat_used(h);
  aot_use_flat_entry(h);
  h->size++;
  aot_store_element(S, hash, &entry->key, key);
  aot_store_element(S, hash, &entry->value, v);
}

// helper: aot_hash_store
/* Follows aot_hash_takes. The VM does whatever makes the Hash or its index grow. */
AOT_CALLED void
aot_hash_store(aot_state *S, mrb_value hash, mrb_value key, mrb_value v)
{
  const struct RHash *h = mrb_hash_ptr(hash);
  int is_due = (h->flags & MRB_HASH_HT) && aot_hash_may_rehash(h);
  aot_entry *entry = is_due ? NULL : aot_hash_entry(S, h, key);
  if (entry) {
    aot_store_element(S, hash, &entry->value, v);
    return;
  }
  if (!(h->flags & MRB_HASH_HT) && aot_has_spare_entry(h)) {
    aot_add_flat_entry(S, hash, key, v);
    return;
  }
  uint32_t size = h->size;
  mrb_hash_set(S->mrb, hash, key, v);
  int has_doubled = h->size > size && (size & (size - 1)) == 0;
  if (has_doubled) aot_weigh_any(S, aot_hash_buffer(size ? size : 4));
}
