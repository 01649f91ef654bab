"""Words that at least one warehouse does not take as a name unless they are quoted."""

RESERVED_WORDS = frozenset(
    """
    access account add all alter analyse analyze and any anti array as asc asof assert_rows_modified asymmetric at audit
    authorization backup begin between binary both break browse bulk by call cascade case cast change char character
    check checkpoint close cluster collate collation column comment commit compress compute concurrently condition
    connect connection constraint contains continue convert create credentials cross cube current current_catalog
    current_date current_path current_role current_schema current_time current_timestamp current_user cursor database
    date deallocate decimal declare default deferrable define delete delta dense_rank deny desc describe disable
    distinct div do double drop dump else empty enable encode encrypt encryption end enum escape except exclude
    exclusive exec execute exists exit explain explicit external extract false fetch file first_value float following
    for force foreign freeze from full function glob grant group grouping groups gscluster hash having identity if
    ignore ilike immediate in increment index initial initially inner inout insert int integer intersect interval into
    is isnull issue join key keys kill lag lambda language last_value lateral lead leading leave left level like limit
    lines load localtime localtimestamp lock long lookup loop match member merge minus mod mode modify national natural
    new no normalize not notnull null nullif nulls number of off offline offset offsets old on online only open option
    or order organization out outer over overlaps parallel partition percent percent_rank permissions pivot placing plan
    positional preceding precision prepare primary print prior proc procedure proto public qualify range rank raw read
    real recover recursive references regexp rejectlog release rename repeat replace replication require resource
    respect restore restrict return returning revert revoke right rlike rollback rollup row row_number rowcount rowid
    rownum rows rule sample save schema select semi session session_user set share show signal similar size skip
    snapshot some sql start statistics stored struct summarize symmetric synonym sysdate system system_user table
    tablesample tag then time timestamp to top trailing tran transaction treat trigger true truncate try_cast uid
    unbounded union unique unlock unnest unpack unpivot update usage use user using validate values varchar variadic
    varying verbose view virtual wallet when whenever where while window with within without write xor
    """.split()  # noqa: SIM905
)
