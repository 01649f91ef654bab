select id from {{ ref('sales') }} where revenue < 0
