select share from {{ ref('broken') }}
