select id, town from {{ ref('shops') }}
